package reports

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"

	"github.com/reconsim/reconsim/reports/internal/atomicfile"
)

// A KnownFinding is one that a team has accepted for now.
type KnownFinding struct {
	// Scenario is the Name of the report that has the finding, and ID is the finding's.
	Scenario string `json:"scenario"`
	ID       string `json:"id"`
	// Message is for the file's reader. Note is the team's own, and outlasts a rewriting of the file.
	Message string `json:"message,omitempty"`
	Note    string `json:"note,omitempty"`
	// Gone is set in a report none of whose runs had the finding.
	Gone bool `json:"gone,omitempty"`
}

const (
	knownKind    = "KnownFindings"
	knownVersion = 1
)

var knownFormat = format{name: "file of known findings", version: knownVersion, mark: "known", strict: true}

type knownFile struct {
	Kind    string         `json:"kind"`
	Version int            `json:"version"`
	Known   []KnownFinding `json:"known"`
}

// ReadKnown reads a file that [Report.WriteKnown] wrote.
func ReadKnown(path string) ([]KnownFinding, error) {
	var file knownFile
	if err := knownFormat.read(path, &file); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(file.Known, func(k KnownFinding) bool { return k.ID == "" }); i >= 0 {
		return nil, fmt.Errorf(`%s: known[%d] has no "id": copy it from the finding in report.json, or remove the entry`, path, i)
	}
	return file.Known, nil
}

// WriteKnown writes the report's findings to a file, and returns all that the
// file then holds. Entries for other scenarios stay, and so do those that an
// unfinished campaign did not come to.
func (r *Report) WriteKnown(path string) ([]KnownFinding, error) {
	known, err := ReadKnown(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, c := range r.campaigns() {
		known = c.updated(known)
	}
	slices.SortFunc(known, func(a, b KnownFinding) int {
		return cmp.Or(cmp.Compare(a.Scenario, b.Scenario), cmp.Compare(a.ID, b.ID))
	})
	data, err := encode(knownFile{Kind: knownKind, Version: knownVersion, Known: orEmpty(known)})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return known, atomicfile.Write(path, data, 0o644)
}

// updated leaves alone each entry that is still true, so that a new seed does not change the file.
func (r *Report) updated(known []KnownFinding) []KnownFinding {
	known = slices.DeleteFunc(known, func(k KnownFinding) bool { return k.Scenario == r.Name && r.lacks(k) })
	for _, f := range r.Findings {
		if !f.Expected && !f.missed() && !slices.ContainsFunc(known, func(k KnownFinding) bool { return k.Scenario == r.Name && k.ID == f.id() }) {
			known = append(known, KnownFinding{Scenario: r.Name, ID: f.id(), Message: f.Message})
		}
	}
	return known
}

// lacks reports whether a whole campaign was made, and did not have the finding.
func (r *Report) lacks(k KnownFinding) bool {
	return r.whole() && len(r.Unfinished) == 0 && !slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.id() == k.ID })
}

// SetKnown keeps the known findings from failing the report, and concludes it again.
func (r *Report) SetKnown(known []KnownFinding) {
	for _, c := range r.campaigns() {
		c.Known = slices.DeleteFunc(slices.Clone(known), func(k KnownFinding) bool { return k.Scenario != c.Name })
		inconclusive := c.Verdict == Inconclusive
		if c.Conclude(); inconclusive {
			c.Verdict = worse(c.Verdict, Inconclusive)
		}
	}
	if len(r.Scenarios) > 0 {
		all := Collect(r.Scenarios...)
		r.Verdict, r.Findings = all.Verdict, all.Findings
	}
}

func (r *Report) markKnown() {
	for f := range r.All() {
		f.ID = f.id()
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Known = slices.ContainsFunc(r.Known, func(k KnownFinding) bool { return k.ID == f.ID })
	}
	r.Known = slices.Clone(r.Known)
	for i, k := range r.Known {
		r.Known[i].Gone = r.lacks(k)
	}
}

// positions match what an edit elsewhere in a file changes: a line's number, and that of a function literal.
var positions = regexp.MustCompile(`(\.go):\d+|(\.func)\d+(?:\.\d+)*`)

func (f Finding) id() string {
	return cmp.Or(f.ID, positions.ReplaceAllString(cmp.Or(f.Key, f.Check+": "+f.Message), "$1$2"))
}

// fails reports whether a finding fails its campaign.
func (f Finding) fails() bool { return !f.Expected && !f.Known }
