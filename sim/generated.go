package sim

import (
	"context"
	"errors"
	"slices"

	"pgregory.net/rapid"

	"github.com/reconsim/reconsim/internal/budget"
	"github.com/reconsim/reconsim/internal/known"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/worker"
)

const defaultRunsPerWorkload = 5

// A generated is a campaign of generated workloads.
type generated struct {
	*campaign.Campaign
	workload *rapid.Generator[[]Step]
	// seed is the first of every workload's runs. If it is 0, each draws its own.
	seed uint64
	// notes are those of the first workload that had any. The others' would say the same of other steps.
	notes []string
	// passed are the next workloads that rapid will draw, if workers have already run those.
	passed []screened

	// scouts is nil unless workers help to shrink, and draws counts the workloads for them.
	scouts *scouts
	draws  int
	// wanted is how the first workload that failed did, and failing the last to fail so.
	wanted  string
	failing drawn

	// test is the name under which findings are known, and tolerated are those that were seen before any workload failed.
	test      string
	accepted  *known.Flags
	tolerated []tolerated
}

// A drawn is one workload, with the first seed of its runs.
type drawn struct {
	steps []Step
	seed  uint64
}

// A tolerated is a known finding, with the first workload that had it.
type tolerated struct {
	reports.Finding
	drawn
}

func exploreGenerated(ctx context.Context, test string, config Config, workload *rapid.Generator[[]Step], said *rapidTB) (*reports.Report, error) {
	options, err := config.campaign(defaultRunsPerWorkload)
	if err != nil {
		return nil, err
	}
	g := &generated{workload: workload, seed: config.Seed, test: test}
	if g.accepted, err = config.known(); err != nil {
		return nil, err
	}
	options.Terse, options.FailFast = true, !g.accepted.Given()
	following := followPods(ctx, options, len(config.Pods))
	if !worker.Shares(*options) && !worker.Is() {
		return g.check(following, options, said, nil)
	}
	return g.screen(following, options, said.Name(), func(ahead *screening) (*reports.Report, error) {
		return g.check(ctx, options, said, ahead)
	})
}

// check has rapid go through the workloads in this process, less any that workers have run ahead of it.
func (g *generated) check(ctx context.Context, options *campaign.Options, said *rapidTB, ahead *screening) (_ *reports.Report, err error) {
	if g.Campaign, err = campaign.Open(ctx, *options); err != nil {
		return nil, err
	}
	defer g.Close()
	if ahead != nil {
		g.Report, g.passed, g.scouts = ahead.report, ahead.passed, ahead.scouts
		defer compat.RapidFrom(ahead.seed)()
	}
	if rapid.Check(said, g.property); g.scouts != nil {
		g.scouts.withdraw()
	}
	switch {
	case g.wanted != "":
		err = g.retellFailing()
	case said.failed:
		err = errors.New(said.errors.String())
	}
	if err == nil {
		g.Report.Notes = append(g.notes, g.Report.Notes...)
		err = g.addTolerated()
	}
	if err != nil {
		return nil, err
	}
	return g.Conclude()
}

// draw makes up a seed too, in place of 0.
func draw(t *rapid.T, workload *rapid.Generator[[]Step], seed uint64) drawn {
	if seed == 0 {
		// Few bits, since rapid tries to shrink each. It favours small numbers, and a run should not.
		seed = 1 + schedule.Mix(uint64(rapid.Uint16().Draw(t, "seed")), 0)%budget.FreshSeeds
	}
	return drawn{workload.Draw(t, "workload"), seed}
}

func (g *generated) property(t *rapid.T) {
	d := draw(t, g.workload, g.seed)
	if g.draws++; len(g.passed) > 0 {
		g.adopt(g.passed[0], d)
		g.passed = g.passed[1:]
		return
	}
	if g.Lab.Halted() != nil {
		return
	}
	if outcome := g.scouted(d); g.fails(outcome) {
		g.wanted, g.failing = outcome, d
		t.Fatalf("%s", outcome)
	}
}

func (g *generated) fails(outcome string) bool {
	return outcome != "" && (g.wanted == "" || outcome == g.wanted)
}

// scouted is outcomeOf, by a worker's word where there is one.
func (g *generated) scouted(d drawn) string {
	if g.scouts == nil {
		return g.outcomeOf(d)
	}
	place, mark := g.draws-1, g.markOf(d)
	outcome, known := g.scouts.outcomeOf(place, mark)
	if !known {
		outcome = g.outcomeOf(d)
	}
	g.scouts.note(place, mark, g.fails(outcome))
	return outcome
}

// outcomeOf says how a workload fails, in words that shrinking does not change. Until
// one has, all add to the same report.
func (g *generated) outcomeOf(d drawn) string {
	if g.Seed = d.seed; g.wanted != "" {
		g.Reset()
	}
	if g.explore(d) != nil {
		return "the workload cannot be run"
	}
	// Each workload begins with no findings, since the key of one may be only the number of its step.
	found := g.findings()
	g.Report.Findings = nil
	for _, f := range found {
		if f.Known && g.wanted == "" {
			g.tolerate(f, d)
		}
	}
	switch i := slices.IndexFunc(found, isNew); {
	case i >= 0:
		return "the check " + found[i].Check + " fails"
	case len(g.Report.Unfinished) > 0:
		return "the campaign is inconclusive"
	default:
		return ""
	}
}

func (g *generated) explore(d drawn) error {
	prepared, notes, err := fit(g.Setup, d.steps...)
	if err != nil {
		return err
	}
	if g.notes == nil {
		g.notes = notes
	}
	g.Explore(prepared)
	return presentable(g.Err(), prepared)
}

func (g *generated) findings() []reports.Finding { return g.accepted.Mark(g.test, g.Report.Findings) }

func isNew(f reports.Finding) bool { return !f.Known }

func (g *generated) tolerate(f reports.Finding, d drawn) {
	if i := slices.IndexFunc(g.tolerated, func(t tolerated) bool { return t.ID == f.ID }); i >= 0 {
		g.tolerated[i].Count += f.Count
	} else {
		g.tolerated = append(g.tolerated, tolerated{f, d})
	}
}

// retell explores a workload again in a new report, this time with stories.
func (g *generated) retell(d drawn) error {
	g.Seed, g.Terse, g.notes = d.seed, false, nil
	g.Reset()
	return g.explore(d)
}

// retellFailing makes the report that of the smallest workload that failed.
func (g *generated) retellFailing() error {
	if err := g.retell(g.failing); err != nil {
		return err
	}
	if !slices.ContainsFunc(g.findings(), isNew) && len(g.Report.Unfinished) == 0 && g.Lab.Halted() == nil {
		g.Report.Unfinished = []reports.Finding{{
			Check: "self-check", Seed: g.Seed,
			Message: g.wanted + " for a generated workload, but did not when that was run again; `reconsim test` makes runs repeat exactly",
		}}
	}
	if g.accepted.Known != "" {
		g.Note("The campaign ended at the first workload that failed, so it may not have come to every known finding.")
	}
	return nil
}

// addTolerated puts the known findings into the report, each with its story if it comes again.
func (g *generated) addTolerated() error {
	report, all := g.Report, g.findings()
	for _, t := range g.tolerated {
		same := func(f reports.Finding) bool { return f.ID == t.ID }
		if slices.ContainsFunc(all, same) {
			continue
		}
		if g.Lab.Halted() == nil {
			if err := g.retell(t.drawn); err != nil {
				return err
			}
			told := g.findings()
			if i := slices.IndexFunc(told, same); i >= 0 {
				told[i].Count = min(t.Count, report.Runs)
				t.Finding = told[i]
			}
		}
		all = append(all, t.Finding)
	}
	g.Report, report.Findings = report, all
	return nil
}
