package worker

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	goruntime "runtime"
	"sync"

	"github.com/reconsim/reconsim/internal/gotest"
	"github.com/reconsim/reconsim/internal/jobs"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// wantedVariable tells a worker which campaign it is for.
const wantedVariable = "RECONSIM_CAMPAIGN"

var wanted = os.Getenv(wantedVariable)

// Is reports whether this process is a worker that a test has started. Its files belong to that test.
func Is() bool { return jobs.IsWorker() && wanted != "" }

// Explore makes a campaign, in workers if its context or its options ask for that. test may be empty.
// In a worker it answers the parent's tasks, and its report is empty.
func Explore(ctx context.Context, test string, options campaign.Options, steps []*step.Step) (*reports.Report, error) {
	if session := jobs.SessionOf(ctx); session != nil {
		return options.NewReport(), serve(ctx, session, options, steps)
	}
	if job, ok := jobs.JobOf(ctx); ok && (options.Replay == nil || options.Fatal()) {
		return share(ctx, job, options, steps)
	}
	shared := options.Jobs > 1 && options.Replay == nil && options.AfterRun == nil || options.Fatal()
	if !Is() && (!shared || jobs.IsWorker()) {
		return campaign.Explore(ctx, options, steps)
	}
	name := ""
	if shared {
		name = nameOf(test, options, steps)
	}
	if !Is() {
		return shareTest(ctx, cmp.Or(test, compat.CallingTest()), name, options, steps)
	}
	if name == wanted {
		jobs.Serve(func(ctx context.Context, _ string) error { return serve(ctx, jobs.SessionOf(ctx), options, steps) })
	}
	return &reports.Report{Version: reports.Version, Verdict: reports.Passed}, nil
}

// shareTest starts workers for the campaign that has this name in a test.
func shareTest(ctx context.Context, test, name string, options campaign.Options, steps []*step.Step) (*reports.Report, error) {
	pool := jobs.NewPool(ctx, jobs.Options{
		Jobs: options.Jobs, Stderr: io.Discard, Args: gotest.WorkerArguments(test), Env: []string{wantedVariable + "=" + name},
	})
	report, err := share(ctx, jobs.Job{Pool: pool}, options, steps)
	if pool.Close(); err == nil {
		return report, nil
	}
	// If the cause is a step or an assertion, this gives it to the test in its own form.
	report, ownErr := campaign.Explore(ctx, options, steps)
	if ownErr == nil {
		report.Notes = append(report.Notes, fmt.Sprintf("This process made all the runs, because %v.", err))
	}
	return report, ownErr
}

var begun = struct {
	sync.Mutex
	count map[uint64]int
}{count: map[uint64]int{}}

// nameOf returns one that the same campaign has in a worker, and no other has.
func nameOf(test string, options campaign.Options, steps []*step.Step) string {
	hash := schedule.Hash(0, test)
	for depth := 1; ; depth++ {
		_, file, line, ok := goruntime.Caller(depth)
		if !ok {
			break
		}
		hash = schedule.Hash(hash+uint64(line), file)
	}
	for _, o := range options.Setup.Operators {
		hash = schedule.Hash(hash, o.Name)
	}
	for _, s := range steps {
		hash = schedule.Hash(hash, s.Identity())
	}
	begun.Lock()
	defer begun.Unlock()
	begun.count[hash]++
	return fmt.Sprint(hash, " ", begun.count[hash])
}
