// Package known gives every command and test the same --known and --write-known:
// findings that a team has accepted for now, which do not fail a report.
package known

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/reconsim/reconsim/reports"
)

// Flags names the files of known findings. Either may be "".
type Flags struct {
	Known, WriteKnown string

	accepted []reports.KnownFinding
}

// Register adds the two flags to a command's, with the present values as their defaults.
func (f *Flags) Register(flags interface {
	StringVar(value *string, name, initial, usage string)
}) {
	flags.StringVar(&f.Known, "known", f.Known, "do not fail for the findings that `FILE` lists")
	flags.StringVar(&f.WriteKnown, "write-known", f.WriteKnown, "accept the findings of this run, and list them in `FILE`")
}

// Given reports whether a file is named. A campaign must then not end at its first finding, which may be a known one.
func (f *Flags) Given() bool { return f.Known != "" || f.WriteKnown != "" }

// Load reads the files. Call it before the runs, so that a bad file costs no campaign.
func (f *Flags) Load() (err error) {
	if f.WriteKnown != "" {
		if _, err := reports.ReadKnown(f.WriteKnown); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if f.Known == "" || f.Known == f.WriteKnown {
		return nil
	}
	if f.accepted, err = reports.ReadKnown(f.Known); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; --write-known, or Config.WriteKnown, makes such a file", err)
	}
	return err
}

// Apply writes the one file, and keeps the known findings from failing the report, which must have its name by now.
func (f *Flags) Apply(report *reports.Report) (err error) {
	if f.WriteKnown != "" {
		if f.accepted, err = report.WriteKnown(f.WriteKnown); err != nil {
			return err
		}
	}
	if f.Given() {
		report.SetKnown(f.accepted)
	}
	return nil
}

// Mark returns the findings of a scenario with their IDs, and with Known set on those that Apply will accept.
func (f *Flags) Mark(scenario string, findings []reports.Finding) []reports.Finding {
	report := reports.Report{Name: scenario, Findings: findings}
	report.SetKnown(f.accepted)
	for i := range report.Findings {
		report.Findings[i].Known = report.Findings[i].Known || f.WriteKnown != ""
	}
	return report.Findings
}
