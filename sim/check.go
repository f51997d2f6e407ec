package sim

import (
	"cmp"
	"context"
	"errors"

	"pgregory.net/rapid"

	"github.com/reconsim/reconsim/internal/gotest"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/schedule"
)

const defaultRunsPerWorkload = 5

// Check is Test for generated workloads, on rapid.Check: rapid's flags and fail
// files work as its users expect. Config.Runs counts per workload here, and 0
// stands for 5. With no Config.Seed, rapid draws the seeds too. Shrinking stays on
// the check that failed first: rapid shrinks the workload, and then the faults of
// the smallest one are shrunk as in Test. If none fails, the report is of them all.
func Check(t TB, config Config, workload *rapid.Generator[[]Step]) {
	t.Helper()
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
	report, err := exploreGenerated(ctx, config, workload, said)
	if said.failed {
		t.Logf("%s", said.errors.String())
	}
	if err == nil && said.failed {
		for f := range report.All() {
			f.Repeat = gotest.Command(t.Name()) + said.flag()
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
	config.Seed = cmp.Or(config.Seed, freshSeed())
	defer compat.RapidAlone(config.Seed)()
	report, err := exploreGenerated(ctx, config, workload, &rapidTB{TB: noTest{}})
	repanic(err)
	if err == nil {
		err = config.publish(report)
	}
	return report, err
}

// A generated is a campaign of generated workloads.
type generated struct {
	*campaign.Campaign
	workload  *rapid.Generator[[]Step]
	drawsSeed bool
	// notes are those of the first workload that had any. The others' would say the same of other steps.
	notes []string

	// wanted is how the first workload that failed did, and failing the last to fail so.
	wanted  string
	failing struct {
		steps []Step
		seed  uint64
	}
}

func exploreGenerated(ctx context.Context, config Config, workload *rapid.Generator[[]Step], said *rapidTB) (*reports.Report, error) {
	options, err := config.campaign(defaultRunsPerWorkload)
	if err != nil {
		return nil, err
	}
	g := &generated{workload: workload, drawsSeed: config.Seed == 0}
	if options.Terse, options.FailFast = true, true; config.Known+config.WriteKnown != "" {
		return nil, errors.New("Config.Known and Config.WriteKnown do not work with generated workloads; use Config.Ignore")
	}
	if g.Campaign, err = campaign.Open(followPods(ctx, options, len(config.Pods)), *options); err != nil {
		return nil, err
	}
	defer g.Close()
	rapid.Check(said, g.property)
	switch {
	case g.wanted != "":
		return g.retell()
	case said.failed:
		return nil, errors.New(said.errors.String())
	default:
		g.Report.Notes = append(g.notes, g.Report.Notes...)
		return g.Conclude()
	}
}

func (g *generated) property(t *rapid.T) {
	if g.drawsSeed {
		// Few bits, since rapid tries to shrink each. It favours small numbers, and a run should not.
		g.Seed = 1 + schedule.Mix(uint64(rapid.Uint16().Draw(t, "seed")), 0)%freshSeeds
	}
	steps := g.workload.Draw(t, "workload")
	if g.Lab.Halted() != nil {
		return
	}
	if outcome := g.outcomeOf(steps); outcome != "" && (g.wanted == "" || outcome == g.wanted) {
		g.wanted, g.failing.steps, g.failing.seed = outcome, steps, g.Seed
		t.Fatalf("%s", outcome)
	}
}

// outcomeOf says how a workload fails, in words that shrinking does not change. Until
// one has, all add to the same report.
func (g *generated) outcomeOf(steps []Step) string {
	if g.wanted != "" {
		g.Reset()
	}
	prepared, notes, err := fit(g.Setup, steps...)
	if g.notes == nil {
		g.notes = notes
	}
	if err == nil {
		g.Explore(prepared)
	}
	switch {
	case err != nil || g.Err() != nil:
		return "the workload cannot be run"
	case len(g.Report.Findings) > 0:
		return "the check " + g.Report.Findings[0].Check + " fails"
	case len(g.Report.Unfinished) > 0:
		return "the campaign is inconclusive"
	default:
		return ""
	}
}

// retell explores the smallest workload again, this time with stories.
func (g *generated) retell() (*reports.Report, error) {
	prepared, notes, err := fit(g.Setup, g.failing.steps...)
	if err != nil {
		return nil, err
	}
	g.Seed, g.Terse = g.failing.seed, false
	g.Reset()
	if g.Explore(prepared); len(g.Report.Findings)+len(g.Report.Unfinished) == 0 && g.Lab.Halted() == nil {
		g.Report.Unfinished = []reports.Finding{{
			Check: "self-check", Seed: g.Seed,
			Message: g.wanted + " for a generated workload, but did not when that was run again; `reconsim test` makes runs repeat exactly",
		}}
	}
	g.Report.Notes = append(notes, g.Report.Notes...)
	report, err := g.Conclude()
	return report, presentable(err, prepared)
}
