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

// Explore makes a campaign, in workers if its options ask for that and allow it. test may be empty.
func Explore(ctx context.Context, test string, options campaign.Options, steps []*step.Step) (*reports.Report, error) {
	shared := options.Jobs > 1 && options.Replay == nil && options.AfterRun == nil && options.Progress == nil
	if !Is() && (!shared || jobs.IsWorker()) {
		return campaign.Explore(ctx, options, steps)
	}
	name := ""
	if shared {
		name = nameOf(test, options, steps)
	}
	if Is() && name != wanted {
		return &reports.Report{Version: reports.Version, Verdict: reports.Passed}, nil
	}
	spread := jobs.Options{
		Jobs: options.Jobs, FailFast: options.FailFast, Stderr: io.Discard,
		Args: gotest.WorkerArguments(cmp.Or(test, compat.CallingTest())), Env: []string{wantedVariable + "=" + name},
	}
	results, err := jobs.Run(ctx, spread, batches(options, steps))
	if err == nil {
		return results[0], nil
	}
	// If the cause is a step or an assertion, this gives it to the test in its own form.
	report, ownErr := campaign.Explore(ctx, options, steps)
	if ownErr == nil {
		report.Notes = append(report.Notes, fmt.Sprintf("This process made all the runs, because %v.", err))
	}
	return report, ownErr
}

func batches(options campaign.Options, steps []*step.Step) jobs.Campaign {
	return jobs.Campaign{
		Seed: options.Seed, Runs: options.Runs,
		Explore: func(ctx context.Context, seed uint64, runs int, announce func(seed uint64)) (*reports.Report, error) {
			batch := options
			batch.Seed, batch.Runs, batch.Progress = seed, runs, func(seed uint64, _, _ int) { announce(seed) }
			return campaign.Explore(ctx, batch, steps)
		},
	}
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
