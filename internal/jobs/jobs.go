package jobs

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"sync"

	"github.com/reconsim/reconsim/reports"
)

const (
	defaultRuns = 100
	// seedLimit keeps seeds exact in every JSON parser.
	seedLimit = 1 << 53
)

// A Campaign is a range of seeds, and the way to run any part of it.
type Campaign struct {
	Name string
	// Seed is the first run's. 0 picks one afresh, the same for all campaigns;
	// but shards must agree on it, so in a shard 0 means 1.
	Seed uint64
	// Runs counts the runs of all shards together. 0 means 100.
	Runs int
	// Expect names the checks that must fail.
	Expect []string
	// Explore makes runs from seed on, and calls announce just before each. It is
	// called in workers only.
	Explore func(ctx context.Context, seed uint64, runs int, announce func(seed uint64)) (*reports.Report, error)
}

// Options say how to spread the work.
type Options struct {
	// Jobs is the number of workers. 0 means one a core.
	Jobs  int
	Shard Shard
	// FailFast starts no more of a campaign's batches once one has a finding.
	FailFast bool
	// Stderr gets the progress line and what workers print. Nil means os.Stderr.
	Stderr io.Writer
	// Args are a worker's arguments. Nil means this process's.
	Args []string
	// Env is added to a worker's environment.
	Env []string
}

// Run returns a concluded report for each campaign. If ctx ends, it returns what
// was finished, and the rest is inconclusive. The error is bad input: that of
// an Explore, or an option.
//
// In a worker, Run serves the parent and exits the process.
func Run(ctx context.Context, options Options, campaigns ...Campaign) ([]*reports.Report, error) {
	if IsWorker() {
		os.Exit(serve(campaigns))
	}
	if options.Jobs < 0 {
		return nil, fmt.Errorf("--jobs is %d: give at least 1, or 0 for one a core", options.Jobs)
	}
	options.Jobs = cmp.Or(options.Jobs, runtime.GOMAXPROCS(0))
	tallies, err := plan(options.Shard, campaigns)
	if err != nil {
		return nil, err
	}
	if err := newPool(options, tallies).work(ctx); err != nil {
		return nil, err
	}
	results := make([]*reports.Report, len(tallies))
	for i, t := range tallies {
		results[i] = t.report()
	}
	return results, nil
}

func plan(shard Shard, campaigns []Campaign) ([]*tally, error) {
	fresh := uint64(1)
	if shard == (Shard{}) {
		fresh += rand.Uint64N(1_000_000_000)
	}
	tallies := make([]*tally, len(campaigns))
	for i, c := range campaigns {
		c.Seed, c.Runs = cmp.Or(c.Seed, fresh), cmp.Or(c.Runs, defaultRuns)
		if c.Runs < 0 {
			return nil, fmt.Errorf("%s: runs is %d: give at least 1", c.Name, c.Runs)
		}
		if c.Seed >= seedLimit || uint64(c.Runs) > seedLimit-c.Seed {
			return nil, fmt.Errorf("%s: %d runs from seed %d reach 2^53: give a lower seed or fewer runs", c.Name, c.Runs, c.Seed)
		}
		tallies[i] = &tally{Campaign: c, shard: shard, share: shard.of(span{Campaign: i, Seed: c.Seed, Runs: c.Runs})}
	}
	return tallies, nil
}

// work returns when the queue is empty, ctx ends or a batch gives an error.
func (p *pool) work(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer p.console.close()
	var (
		workers sync.WaitGroup
		once    sync.Once
		first   error
	)
	for range p.slots() {
		workers.Go(func() {
			if err := p.fillSlot(ctx); err != nil && ctx.Err() == nil {
				once.Do(func() { first = err })
				cancel()
			}
		})
	}
	workers.Wait()
	return first
}
