// Package cli is the run command, which `reconsim run` and scenarios.Main share.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/reconsim/reconsim/internal/budget"
	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/internal/exit"
	"github.com/reconsim/reconsim/internal/jobs"
	"github.com/reconsim/reconsim/internal/kept"
	"github.com/reconsim/reconsim/internal/known"
	"github.com/reconsim/reconsim/internal/nearest"
	"github.com/reconsim/reconsim/internal/progress"
	"github.com/reconsim/reconsim/internal/reportdir"
	"github.com/reconsim/reconsim/internal/shards"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/scenarios/internal/plan"
	"github.com/reconsim/reconsim/sim"
)

// A run is one use of the command. Its flags are bound to its fields.
type run struct {
	config   sim.Config
	runs     int
	seed     uint64
	scenario string
	jobs     int
	shard    shards.Flag
	known    known.Flags
	// main is set if the operator is a real main.
	main *deployed.Setup
}

// NewCommand returns the run command for the operators of a configuration.
func NewCommand(config sim.Config) *cobra.Command { return newCommand(config, nil) }

func newCommand(config sim.Config, main *deployed.Setup) *cobra.Command {
	r := &run{config: config, main: main, known: known.Flags{Known: config.Known, WriteKnown: config.WriteKnown}}
	command := &cobra.Command{
		Use:   "run PATH...",
		Short: "Run scenario files, folders of them, or replay files",
		Long: `Run each scenario under many seeds, and tell the smallest story of each failure.
Ctrl-C ends the campaign and reports the runs so far.

Exit codes: 0 passed, 1 a finding, 2 bad input or usage, 3 inconclusive.`,
		Args: r.checkArguments,
		RunE: r.execute,
	}
	command.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return errors.Join(exit.Usage(command, err), r.prepareReportDir())
	})
	flags := command.Flags()
	flags.IntVar(&r.runs, "runs", 0, "make `N` seeded runs of each scenario (default: the file's, or 100)")
	flags.Uint64Var(&r.seed, "seed", 0, "start at seed `S` (default: the file's, or a fresh one)")
	flags.IntVar(&r.jobs, "jobs", 0, "use `N` worker processes (default: one a core)")
	r.shard.Register(flags)
	flags.StringVar(&r.config.ReportDir, "report", config.ReportDir, "write the report in every format, and replay files, into `DIR`")
	flags.StringVar(&r.scenario, "scenario", "", "run only the scenario with this `NAME`")
	flags.BoolVar(&r.config.FailFast, "fail-fast", config.FailFast, "end a scenario at its first finding")
	flags.BoolVar(&r.config.SelfCheck, "self-check", config.SelfCheck, "make every run twice, and compare the two")
	r.known.Register(flags)
	return command
}

// checkArguments refuses all that it can without the scenarios, so that a real main is not built in vain.
func (r *run) checkArguments(command *cobra.Command, paths []string) error {
	switch err := r.prepareReportDir(); {
	case err != nil:
		return err
	case len(paths) == 0:
		return exit.Usage(command, errors.New("name at least one scenario file or folder"))
	case command.Flags().Changed("runs") && r.runs < 1:
		return exit.Usage(command, fmt.Errorf("--runs is %d: give at least 1", r.runs))
	case r.jobs < 0:
		return fmt.Errorf("--jobs is %d: give at least 1, or 0 for one a core", r.jobs)
	case r.seed >= budget.SeedLimit:
		return fmt.Errorf("--seed is %d: give one below 2^53", r.seed)
	}
	return r.known.Load()
}

func (r *run) execute(command *cobra.Command, paths []string) error {
	r.config.FailFast = r.config.FailFast && !r.known.Given()
	plans, err := r.load(paths)
	if err != nil {
		return err
	}
	if jobs.IsWorker() {
		serve(plans)
	}
	ctx, done := r.beginMain(command, plans)
	results, err := r.explore(ctx, command.ErrOrStderr(), plans)
	done()
	if err != nil {
		return err
	}
	for i, p := range plans {
		r.addRepeats(results[i], invocation(command), p)
		r.finishMain(results[i], p)
		if r.config.ReportDir == "" && !p.IsReplay() {
			kept.Replays(results[i])
		}
	}
	return exit.Publish(command, reports.Collect(results...), r.config.ReportDir, r.known)
}

func (r *run) load(paths []string) ([]*plan.Plan, error) {
	plans, err := plan.Load(r.config, paths...)
	if err != nil || r.scenario == "" {
		return plans, err
	}
	var names []string
	for _, p := range plans {
		names = append(names, p.Name)
	}
	if i := slices.Index(names, r.scenario); i >= 0 {
		return plans[i : i+1], nil
	}
	return nil, nearest.Unknown("scenario", r.scenario, names)
}

// prepareReportDir comes before all that can fail, so that no earlier report is taken for this run's.
func (r *run) prepareReportDir() error {
	if jobs.IsWorker() {
		return nil
	}
	if err := reportdir.Prepare(r.config.ReportDir); err != nil {
		return fmt.Errorf("--report: %w", err)
	}
	return nil
}

// explore returns a report for each plan.
func (r *run) explore(ctx context.Context, stderr io.Writer, plans []*plan.Plan) ([]*reports.Report, error) {
	line := progress.New(stderr)
	defer line.Erase()
	pool := jobs.NewPool(ctx, jobs.Options{Jobs: r.jobs, Stderr: line})
	defer pool.Close()
	explored, err := r.spread(ctx, pool, &meter{line: line, began: time.Now()}, slices.DeleteFunc(slices.Clone(plans), (*plan.Plan).IsWhole))
	if err != nil {
		return nil, err
	}
	results := make([]*reports.Report, len(plans))
	for i, p := range plans {
		if !p.IsWhole() {
			results[i], explored = explored[0], explored[1:]
		} else if results[i], err = r.exploreWhole(jobs.WithJob(ctx, jobs.Job{Pool: pool, Campaign: p.Name}), p); err != nil {
			return nil, err
		}
	}
	return results, nil
}
