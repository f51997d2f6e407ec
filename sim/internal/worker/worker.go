package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/reconsim/reconsim/internal/gotest"
	"github.com/reconsim/reconsim/internal/jobs"
	"github.com/reconsim/reconsim/internal/unmatched"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// wantedVariable tells a worker which campaign it is for.
const wantedVariable = "RECONSIM_CAMPAIGN"

var sought = os.Getenv(wantedVariable)

// served is the test that a worker is for, or nil.
var served *testing.T

// Is reports whether this process is a worker that a test has started. Its files belong to that test.
func Is() bool { return jobs.IsWorker() && sought != "" }

// Explore makes a campaign, in workers if its context or its options ask for that. test may be empty.
// In a worker it answers the parent's tasks, and its report is empty.
func Explore(ctx context.Context, test string, options campaign.Options, steps []*step.Step) (*reports.Report, error) {
	return choose(ctx, test, options, steps, ways{
		alone: func(ctx context.Context) (*reports.Report, error) { return campaign.Explore(ctx, options, steps) },
		share: func(ctx context.Context, job jobs.Job) (*reports.Report, error) {
			return share(ctx, job, options, steps)
		},
		serve: func(ctx context.Context, session *jobs.Session) error {
			c, err := campaign.OpenWritten(ctx, options, steps)
			if err != nil {
				return err
			}
			return serve(session, c, steps, nil)
		},
	})
}

// Shares reports whether a campaign's options ask for workers.
func Shares(options campaign.Options) bool {
	return options.Jobs > 1 && options.Replay == nil && options.AfterRun == nil || options.Fatal()
}

// ways are the parts that a process can have in a campaign: the whole, the parent's and a worker's.
type ways struct {
	alone func(context.Context) (*reports.Report, error)
	share func(context.Context, jobs.Job) (*reports.Report, error)
	serve func(context.Context, *jobs.Session) error
}

func choose(ctx context.Context, test string, options campaign.Options, steps []*step.Step, w ways) (*reports.Report, error) {
	if session := jobs.SessionOf(ctx); session != nil {
		return options.NewReport(), w.serve(ctx, session)
	}
	if job, ok := jobs.JobOf(ctx); ok && (options.Replay == nil || options.Fatal()) {
		return w.share(ctx, job)
	}
	shared := Shares(options)
	if !Is() && (!shared || jobs.IsWorker()) {
		return w.alone(ctx)
	}
	name, caller := "", compat.CallingTest()
	if caller != nil {
		test = caller.Name()
	}
	if shared {
		name = nameOf(caller, test, options, steps)
	}
	if !Is() && test == "" && gotest.HasSomeSpecs() && !options.Fatal() {
		return withoutWorkers(ctx, w, errors.New("under ginkgo -p a worker finds a campaign only by its spec's name, which sim.Test has and sim.Explore has not"))
	}
	if !Is() {
		return shareTest(ctx, test, name, options.Jobs, w)
	}
	if name == sought {
		served = cmp.Or(caller, compat.SuiteTest())
		jobs.Serve(func(serving context.Context, _ string) error {
			return w.serve(unmatched.WithWarner(serving, unmatched.WarnerOf(ctx)), jobs.SessionOf(serving))
		})
	}
	return &reports.Report{Version: reports.Version, Verdict: reports.Passed}, nil
}

// shareTest starts workers for the campaign that has this name in a test.
func shareTest(ctx context.Context, test, name string, size int, w ways) (*reports.Report, error) {
	// A worker never comes to the end of its test, so it does not remove what it got from t.TempDir.
	scratch, err := os.MkdirTemp(os.Getenv("GOTMPDIR"), "reconsim-")
	if err != nil {
		return withoutWorkers(ctx, w, err)
	}
	defer os.RemoveAll(scratch)
	suite := ""
	if t := compat.SuiteTest(); t != nil {
		suite = t.Name()
	}
	pool := jobs.NewPool(ctx, jobs.Options{
		Jobs: size, Stderr: io.Discard, Args: gotest.WorkerArguments(test, suite), Dir: gotest.StartFolder,
		Env: []string{wantedVariable + "=" + name, "GOTMPDIR=" + scratch, "TMPDIR=" + scratch, "TMP=" + scratch},
	})
	report, err := w.share(ctx, jobs.Job{Pool: pool})
	if pool.Close(); err == nil {
		return report, nil
	}
	if early := (*jobs.EarlyExit)(nil); errors.As(err, &early) {
		err = fmt.Errorf("a worker ended before it came to this campaign (%s). It runs the test again, where earlier campaigns "+
			"pass at once, and looks for the same operators and steps", early.Status)
	}
	// If the cause is a step or an assertion, this gives it to the test in its own form.
	return withoutWorkers(ctx, w, err)
}

func withoutWorkers(ctx context.Context, w ways, why error) (*reports.Report, error) {
	report, err := w.alone(ctx)
	if err == nil {
		report.Notes = append(report.Notes, fmt.Sprintf("This process made all the runs, because %v.", why))
	}
	return report, err
}
