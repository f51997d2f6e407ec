package scenarios

import (
	"cmp"
	"testing"

	"github.com/reconsim/reconsim/internal/gotest"
	"github.com/reconsim/reconsim/internal/known"
	"github.com/reconsim/reconsim/internal/reportdir"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/scenarios/internal/plan"
	"github.com/reconsim/reconsim/sim"
)

// Test runs each scenario as a subtest of its name, which fails unless the verdict is
// "passed". A file picks its operators from config by name. A path is a scenario file,
// a folder that is searched for them, or a replay file. The environment steers it as it
// does [sim.Test], and config.ReportDir gets one report of all the scenarios.
func Test(t *testing.T, config sim.Config, paths ...string) {
	if t.Helper(); gotest.LeaveOut(t) {
		return
	}
	if len(paths) == 0 {
		t.Fatal("reconsim: name at least one scenario file or folder")
	}
	if err := reportdir.Prepare(config.ReportDir); err != nil {
		t.Fatalf("reconsim: %v", err)
	}
	plans, err := plan.Load(config, paths...)
	if err != nil {
		t.Fatalf("reconsim: %v", err)
	}
	var results []*reports.Report
	refused := false // a report of the other scenarios would read as a pass
	for _, p := range plans {
		t.Run(p.Name, func(t *testing.T) {
			t.Helper()
			report, err := explore(t.Name(), p)
			if err != nil {
				refused = true
				t.Fatalf("reconsim: %v", err)
			}
			results = append(results, report)
			if t.Logf("\n%s", report); report.Verdict != reports.Passed {
				t.Fail()
			}
		})
	}
	if config.ReportDir != "" && len(results) > 0 && !refused {
		if err := reports.Collect(results...).WriteDir(config.ReportDir); err != nil {
			t.Fatalf("reconsim: %v", err)
		}
	}
}

// explore runs a plan as the named test.
func explore(test string, p *plan.Plan) (*reports.Report, error) {
	settings, err := steer(test, p)
	if err == nil {
		err = reportdir.Prepare(settings.ReportDir)
	}
	if err != nil {
		return nil, err
	}
	config := p.Config
	config.Seed, config.Runs, config.ReplayFile = settings.Seed, settings.Runs, settings.ReplayFile
	accepted := &known.Flags{}
	if config.ReplayFile == "" {
		accepted.Known, accepted.WriteKnown = config.Known, config.WriteKnown
	}
	if err := accepted.Load(); err != nil {
		return nil, err
	}
	config.FailFast = config.FailFast && !accepted.Given()
	ctx, stop := gotest.Context()
	defer stop()
	report, err := p.Explore(ctx, config)
	if err != nil {
		return nil, err
	}
	if config.ReplayFile == "" {
		report.Expect = p.Expect
		report.Conclude()
		for f := range report.All() {
			if p.IsHunt() {
				f.Repeat = gotest.RepeatHunt(test, report.Seed, cmp.Or(config.Runs, report.Runs))
			}
		}
	} else {
		for i := range report.Findings {
			report.Findings[i].Repeat = gotest.RepeatReplay(test, config.ReplayFile)
		}
	}
	return report, gotest.Finish(report, test, settings.ReportDir, accepted)
}

// steer applies the environment. A replay file names the scenario that it came from, not the test.
func steer(test string, p *plan.Plan) (gotest.Settings, error) {
	settings := gotest.Settings{Seed: p.Config.Seed, Runs: p.Config.Runs, ReplayFile: p.Config.ReplayFile, Hunt: p.IsHunt()}
	if err := settings.Override(p.Origin); err != nil {
		return settings, err
	}
	err := settings.Override(test)
	return settings, err
}
