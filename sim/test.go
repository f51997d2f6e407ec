package sim

import (
	"errors"

	"github.com/reconsim/reconsim/internal/gotest"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
)

// TB is the part of *testing.T and of GinkgoT() that a campaign needs.
type TB interface {
	Helper()
	Name() string
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Test fails t unless the campaign's verdict is "passed", and prints the smallest
// counterexample with the line that repeats it. Ctrl-C ends the campaign with
// the report so far. These variables of the environment override config:
//
//	RECONSIM_SEED    the first seed; alone, it makes one run
//	RECONSIM_RUNS    the number of runs
//	RECONSIM_JOBS    the number of worker processes, unless Config.Jobs is set
//	RECONSIM_REPLAY  a replay file, for the test that it came from
//	RECONSIM_REPORT  a folder, in which each test gets one for its reports
func Test(t TB, config Config, steps ...Step) {
	if t.Helper(); gotest.LeaveOut(t) {
		return
	}
	if err := config.override(t.Name()); err != nil {
		t.Fatalf("reconsim: %v", err)
		return
	}
	ctx, stop := gotest.Context()
	defer stop()
	report, err := explore(ctx, t.Name(), config, steps)
	conclude(t, config, report, err)
}

func (c *Config) override(test string) error { return c.overrideAs(test, false) }

func (c *Config) overrideAs(test string, hunt bool) error {
	settings := gotest.Settings{Seed: c.Seed, Runs: c.Runs, ReplayFile: c.ReplayFile, ReportDir: c.ReportDir, Hunt: hunt}
	err := settings.Override(test)
	c.Seed, c.Runs, c.ReplayFile, c.ReportDir = settings.Seed, settings.Runs, settings.ReplayFile, settings.ReportDir
	return err
}

func conclude(t TB, config Config, report *reports.Report, err error) {
	t.Helper()
	if escape := (*campaign.Escape)(nil); errors.As(err, &escape) {
		t.Logf("reconsim: %s did not return. To repeat: %s\n%s", escape.Where, gotest.Repeat(t.Name(), escape.Seed), escape.Stack)
		repanic(err)
	}
	if err != nil {
		t.Fatalf("reconsim: %v", err)
		return
	}
	if config.ReplayFile != "" {
		for i := range report.Findings {
			report.Findings[i].Repeat = gotest.RepeatReplay(t.Name(), config.ReplayFile)
		}
	}
	accepted, err := config.known()
	switch err := errors.Join(err, gotest.Finish(report, t.Name(), config.reportDir(), accepted)); {
	case err != nil:
		t.Fatalf("\n%s\nreconsim: %v", report, err)
	case report.Verdict != reports.Passed:
		t.Fatalf("\n%s", report)
	default:
		t.Logf("\n%s", report)
	}
}
