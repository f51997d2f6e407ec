package sim

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"pgregory.net/rapid"

	"github.com/reconsim/reconsim/internal/budget"
	"github.com/reconsim/reconsim/internal/gotest"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/worker"
)

// rapid asks for one workload's verdict at a time, but its seed decides them all. So workers draw the same
// workloads, which may hold functions, and run them ahead of it. The first that fails is left to rapid.

// A screening is what workers have made of the workloads that rapid draws from a seed.
type screening struct {
	seed   uint64
	passed []screened
	// report is of those that passed. It has a finding only if a worker died.
	report *reports.Report
}

// A ticket names a workload by rapid's seed and its place among those drawn, from 0. First is Config.Seed.
type ticket struct {
	Seed, First uint64
	Place       int
}

// A screened is what came of one workload.
type screened struct {
	Passed            bool
	Runs, Undisturbed int
	Notes             []string
	Known             []reports.Finding
}

// screen runs workloads until one fails, or rapid has no more. name is the one that rapid knows the test by.
func (g *generated) screen(ctx context.Context, options *campaign.Options, name string) (s screening, err error) {
	s.seed = cmp.Or(compat.RapidSeed(), budget.FreshSeed())
	d := &dealer{workload: g.workload, name: name}
	defer d.close()
	s.report, err = worker.Search[ticket, screened]{
		Options: *options, Many: true,
		Perform: func(c *campaign.Campaign, t ticket) screened {
			workload, ok := d.deal(t)
			if !ok {
				return screened{}
			}
			return (&generated{Campaign: c, test: g.test, accepted: g.accepted}).try(workload)
		},
		Lead: func(crew *worker.Crew[ticket, screened]) (*reports.Report, error) {
			return s.lead(crew, options, g.seed)
		},
	}.Run(ctx, g.test)
	if err == nil && g.test != "" {
		for i := range s.report.Findings {
			s.report.Findings[i].Repeat = fmt.Sprintf("%s -rapid.seed=%d", gotest.Command(g.test), s.seed)
		}
	}
	return s, err
}

func (s *screening) lead(crew *worker.Crew[ticket, screened], options *campaign.Options, first uint64) (*reports.Report, error) {
	var (
		orders            []*worker.Order[ticket, screened]
		runs, undisturbed int
	)
	for s.passed = nil; !crew.Over(); orders = orders[1:] {
		for len(orders) < crew.Ahead() {
			t := ticket{s.seed, first, len(s.passed) + len(orders)}
			orders = append(orders, crew.Place(func() ticket { return t }))
		}
		result, whole := crew.Collect(orders[0])
		if !whole || !result.Passed {
			break
		}
		s.passed, runs, undisturbed = append(s.passed, result), runs+result.Runs, undisturbed+result.Undisturbed
		if options.Progress != nil {
			options.Progress(options.Seed, runs, 0)
		}
	}
	report, err := crew.Report()
	report.Seed, report.Runs, report.Explored.Undisturbed = options.Seed, runs+len(report.Findings), undisturbed
	report.Conclude()
	return report, err
}

// try leaves nothing in the report of a workload that does not pass.
func (g *generated) try(d drawn) screened {
	if g.outcomeOf(d) != "" {
		g.Reset()
		return screened{}
	}
	result := screened{Passed: true, Runs: g.Report.Runs, Undisturbed: g.Report.Explored.Undisturbed, Notes: g.notes}
	for _, t := range g.tolerated {
		result.Known = append(result.Known, t.Finding)
	}
	return result
}

// adopt takes a worker's word for a workload.
func (g *generated) adopt(result screened, d drawn) {
	if g.notes == nil {
		g.notes = result.Notes
	}
	for _, f := range result.Known {
		g.tolerate(f, d)
	}
}

// A dealer draws what rapid would, and is asked for it in that order.
type dealer struct {
	workload *rapid.Generator[[]Step]
	name     string

	next func() (drawn, bool)
	stop func()
	// last is the workload drawn most recently, if more is set, and dealt counts it.
	last  drawn
	more  bool
	dealt int
}

func (d *dealer) deal(t ticket) (drawn, bool) {
	if d.next == nil {
		d.next, d.stop = iter.Pull(func(yield func(drawn) bool) {
			defer compat.RapidAlone(t.Seed)()
			wanted := true
			rapid.Check(&rapidTB{TB: noTest{d.name}}, func(r *rapid.T) { wanted = wanted && yield(draw(r, d.workload, t.First)) })
		})
	}
	for ; d.dealt <= t.Place; d.dealt++ {
		d.last, d.more = d.next()
	}
	return d.last, d.more
}

func (d *dealer) close() {
	if d.stop != nil {
		d.stop()
	}
}
