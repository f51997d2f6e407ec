package sim

import (
	"cmp"
	"context"

	"pgregory.net/rapid"

	"github.com/reconsim/reconsim/internal/budget"
	"github.com/reconsim/reconsim/internal/gotest"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/compat"
)

// Check is Test for generated workloads, on rapid.Check: rapid's flags and fail
// files work as its users expect. Config.Runs counts per workload here, and 0
// stands for 5. With no Config.Seed, rapid draws the seeds too. Shrinking stays on
// the check that failed first: rapid shrinks the workload, and then the faults of
// the smallest one are shrunk as in Test. If none fails, the report is of them all.
// A known finding fails no workload, and is told with the first one that had it.
func Check(t TB, config Config, workload *rapid.Generator[[]Step]) {
	if t.Helper(); gotest.LeaveOut(t) {
		return
	}
	if err := config.override(t.Name()); err != nil {
		t.Fatalf("reconsim: %v", err)
		return
	}
	if config.ReplayFile != "" {
		Test(t, config)
		return
	}
	ctx, stop := gotest.Context()
	defer stop()
	said := &rapidTB{TB: t}
	report, err := exploreGenerated(ctx, t.Name(), config, workload, said)
	if said.failed {
		t.Logf("%s", said.errors.String())
	}
	if err == nil {
		for f := range report.All() {
			if said.failed || f.Known {
				f.Repeat = gotest.Command(t.Name()) + said.flag()
			}
		}
	}
	conclude(t, config, report, err)
}

// ExploreGenerated is Check with a report in place of a test. It writes no fail file
// of rapid's: Config.Seed, if set, repeats the workloads too.
func ExploreGenerated(ctx context.Context, config Config, workload *rapid.Generator[[]Step]) (*reports.Report, error) {
	if config.ReplayFile != "" {
		return Explore(ctx, config)
	}
	config.Seed = cmp.Or(config.Seed, budget.FreshSeed())
	defer compat.RapidAlone(config.Seed)()
	report, err := exploreGenerated(ctx, "", config, workload, &rapidTB{TB: noTest{"ExploreGenerated"}})
	repanic(err)
	if err == nil {
		err = config.publish(report)
	}
	return report, err
}
