package sim

import (
	"github.com/reconsim/reconsim/internal/known"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/worker"
)

// known returns the findings that are accepted for now, ready to be applied to a report.
func (c Config) known() (*known.Flags, error) {
	if c.ReplayFile != "" || worker.Is() {
		return &known.Flags{}, nil
	}
	accepted := &known.Flags{Known: c.Known, WriteKnown: c.WriteKnown}
	return accepted, accepted.Load()
}

// reportDir is empty in a worker, which would write over the reports of the test that started it.
func (c Config) reportDir() string {
	if worker.Is() {
		return ""
	}
	return c.ReportDir
}

// publish sets the known findings aside, and writes the report's folder.
func (c Config) publish(report *reports.Report) error {
	accepted, err := c.known()
	if err != nil {
		return err
	}
	if err := accepted.Apply(report); err != nil || c.reportDir() == "" {
		return err
	}
	return report.WriteDir(c.ReportDir)
}
