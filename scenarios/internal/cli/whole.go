package cli

import (
	"cmp"
	"context"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/scenarios/internal/plan"
)

// exploreWhole makes a hunt, or a replay. That runs in this process, where a debugger sees it, unless it would end it.
func (r *run) exploreWhole(ctx context.Context, p *plan.Plan) (*reports.Report, error) {
	config := p.Config
	if p.IsReplay() {
		return p.Explore(ctx, config)
	}
	if r.shard.Count > 0 {
		s, err := r.shareOf(p, r.freshSeed())
		if err != nil {
			return nil, err
		}
		return s.explore(ctx)
	}
	config.Seed, config.Runs = cmp.Or(r.seed, config.Seed), cmp.Or(r.runs, config.Runs)
	report, err := p.Explore(ctx, config)
	if err == nil {
		report.Expect = p.Expect
		report.Conclude()
	}
	return report, err
}
