package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/internal/budget"
	"github.com/reconsim/reconsim/internal/gotest"
	"github.com/reconsim/reconsim/internal/reportdir"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/worker"
)

// Explore makes a campaign of runs, and returns its report. It returns an error
// for a bad Config or Step only; what is wrong with an operator is a finding. If
// ctx ends first, the report is of the runs so far. It needs no test, and works
// from a main package too.
func Explore(ctx context.Context, config Config, steps ...Step) (*reports.Report, error) {
	report, err := explore(ctx, "", config, steps)
	repanic(err)
	if err == nil {
		err = config.publish(report)
	}
	return report, err
}

// explore is given the name of the test, if that is known.
func explore(ctx context.Context, test string, config Config, steps []Step) (*reports.Report, error) {
	options, err := config.campaign(budget.Runs)
	if err != nil {
		return nil, err
	}
	prepared, notes, err := fitWritten(options, steps)
	if err != nil {
		return nil, err
	}
	report, err := worker.Explore(ctx, test, *options, prepared)
	if errors.As(err, &campaign.ReplayError{}) {
		err = fmt.Errorf("%s: %w; restore the file, or run the whole campaign to make a new one", config.ReplayFile, err)
	}
	if err != nil {
		return nil, presentable(err, prepared)
	}
	report.Notes = slices.Concat(notes, report.Notes, idleOperators(report, options.Setup, prepared))
	return report, nil
}

// repanic passes on a panic of the user's test code, which is how Ginkgo fails a spec.
func repanic(err error) {
	if escape := (*campaign.Escape)(nil); errors.As(err, &escape) && escape.Value != nil {
		panic(escape.Value)
	}
}

// campaign returns the options of one, with that many runs unless c says otherwise.
func (c Config) campaign(runs int) (*campaign.Options, error) {
	if err := reportdir.Prepare(c.reportDir()); err != nil {
		return nil, err
	}
	made := &campaign.Options{
		Seed: cmp.Or(c.Seed, budget.FreshSeed()), Runs: cmp.Or(c.Runs, runs), Repeats: c.Seed != 0 && c.Runs == 1,
		FailFast: c.FailFast && c.Known+c.WriteKnown == "", SelfCheck: c.SelfCheck, AfterRun: c.AfterRun,
	}
	if made.Runs < 0 {
		return nil, fmt.Errorf("Config.Runs is %d; leave it 0 for %d runs", c.Runs, runs)
	}
	if made.Seed >= budget.SeedLimit || made.Seed+uint64(made.Runs) > budget.SeedLimit {
		return nil, fmt.Errorf("Config.Seed is %d; choose one that keeps every run's below 2^53", c.Seed)
	}
	var err error
	if made.Jobs, err = gotest.Jobs(c.Jobs); err != nil {
		return nil, err
	}
	if c.Progress != nil {
		made.Progress = func(seed uint64, done, findings int) {
			c.Progress(Progress{Seed: seed, Done: done, Total: made.Runs, Findings: findings})
		}
	}
	if _, err = c.known(); err != nil {
		return nil, err
	}
	if made.Faults, err = c.Faults.types(); err != nil {
		return nil, err
	}
	if c.ReplayFile != "" {
		if made.Replay, err = reports.ReadReplay(c.ReplayFile); err != nil {
			return nil, err
		}
	}
	made.Setup, err = c.setup()
	return made, err
}
