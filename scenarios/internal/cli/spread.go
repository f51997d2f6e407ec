package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/reconsim/reconsim/internal/budget"
	"github.com/reconsim/reconsim/internal/jobs"
	"github.com/reconsim/reconsim/internal/shards"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/scenarios/internal/plan"
	"github.com/reconsim/reconsim/sim"
)

// serve is a worker's life, and does not return.
func serve(plans []*plan.Plan) {
	jobs.Serve(func(ctx context.Context, name string) error {
		i := slices.IndexFunc(plans, func(p *plan.Plan) bool { return p.Name == name })
		if i < 0 {
			return fmt.Errorf("a worker did not find the scenario %q: its files must stay in place during the campaign", name)
		}
		_, err := plans[i].Explore(ctx, plans[i].Config)
		return err
	})
}

// A share is this process's part of a scenario's seeds.
type share struct {
	*plan.Plan
	config sim.Config
	shard  *reports.Shard
}

// spread has the pool's workers make this shard's runs of each plan.
func (r *run) spread(ctx context.Context, pool *jobs.Pool, meter *meter, plans []*plan.Plan) ([]*reports.Report, error) {
	shares, fresh := make([]share, len(plans)), r.freshSeed()
	for i, p := range plans {
		var err error
		if shares[i], err = r.shareOf(p, fresh); err != nil {
			return nil, err
		}
		meter.follow(&shares[i].config)
	}
	results := make([]*reports.Report, len(plans))
	campaigns, ctx := errgroup.WithContext(ctx)
	campaigns.SetLimit(pool.Size())
	for i, s := range shares {
		campaigns.Go(func() (err error) {
			results[i], err = s.explore(jobs.WithJob(ctx, jobs.Job{Pool: pool, Campaign: s.Name}))
			return err
		})
	}
	return results, campaigns.Wait()
}

// freshSeed is for the scenarios that have none. Shards must agree on it.
func (r *run) freshSeed() uint64 {
	if r.shard.Count > 0 {
		return 1
	}
	return budget.FreshSeed()
}

func (r *run) shareOf(p *plan.Plan, fresh uint64) (share, error) {
	s := share{Plan: p, config: p.Config}
	seed, runs := cmp.Or(r.seed, p.Config.Seed, fresh), cmp.Or(r.runs, p.Config.Runs, budget.Runs)
	if p.IsHunt() {
		runs = cmp.Or(r.runs, p.Config.Runs, budget.HuntRuns)
	}
	if runs < 0 {
		return share{}, fmt.Errorf("%s: runs is %d: give at least 1", p.Name, runs)
	}
	if seed >= budget.SeedLimit || uint64(runs) > budget.SeedLimit-seed {
		return share{}, fmt.Errorf("%s: %d runs from seed %d reach 2^53: give a lower seed or fewer runs", p.Name, runs, seed)
	}
	if s.shard = r.shard.Mark(seed, runs); s.shard != nil {
		var err error
		if s.shard.Source, err = p.Digest(); err != nil {
			return share{}, err
		}
	}
	s.config.Seed, s.config.Runs = r.shard.Of(seed, runs)
	return s, nil
}

func (s share) explore(ctx context.Context) (report *reports.Report, err error) {
	if s.config.Runs == 0 {
		report = &reports.Report{Version: reports.Version, Name: s.Name, Seed: s.config.Seed}
	} else if report, err = s.Explore(shards.With(ctx, s.shard), s.config); err != nil {
		return nil, err
	}
	report.Shard, report.Expect = s.shard, s.Expect
	if ctx.Err() != nil && report.Runs < s.config.Runs {
		// The missing runs might have met the other expectations.
		report.Expect = slices.DeleteFunc(slices.Clone(s.Expect), func(check string) bool {
			return !slices.ContainsFunc(report.Findings, func(f reports.Finding) bool { return f.Check == check })
		})
	}
	report.Conclude()
	return report, nil
}
