package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/scenarios/internal/plan"
)

// exploreWhole makes a replay or a hunt in this process. Only a replay that would end it is left to a worker.
func (r *run) exploreWhole(ctx context.Context, p *plan.Plan) (*reports.Report, error) {
	config := p.Config
	if p.IsReplay() {
		return p.Explore(ctx, config)
	}
	if r.shard.Count > 1 {
		return nil, fmt.Errorf("%s: a hunt cannot be split into shards; run it without --shard, or give each machine another --seed", p.File)
	}
	config.Seed, config.Runs = cmp.Or(r.seed, config.Seed), cmp.Or(r.runs, config.Runs)
	report, err := p.Explore(ctx, config)
	if err == nil {
		report.Expect = p.Expect
		report.Conclude()
	}
	return report, err
}
