package sim

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"

	"pgregory.net/rapid"

	"github.com/reconsim/reconsim/internal/budget"
	"github.com/reconsim/reconsim/internal/gotest"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/worker"
)

// rapid asks for one workload's verdict at a time, but its seed decides them all. So workers draw the same
// workloads, which may hold functions, and run them ahead of it. The first that fails is left to rapid and its scouts.

// A screening is what workers have made of the workloads that rapid draws from a seed.
type screening struct {
	seed   uint64
	passed []screened
	// report is of those that passed. It has a finding only if a worker died.
	report *reports.Report
	// scouts is nil unless there are several workers.
	scouts *scouts
}

// A ticket names a workload by rapid's seed and its place among those drawn, from 0. First is Config.Seed.
type ticket struct {
	Seed, First uint64
	Place       int
	// Fails holds the places of the earlier ones that fail.
	Fails []int
}

// A screened is what came of one workload.
type screened struct {
	// Mark is empty if there was none to draw, and Outcome if it passed.
	Mark, Outcome     string
	Runs, Undisturbed int
	Notes             []string
	Known             []reports.Finding
}

// screen runs workloads until one fails or rapid has no more, and then calls check, unless a
// worker has died. name is the one that rapid knows the test by.
func (g *generated) screen(ctx context.Context, options *campaign.Options, name string, check func(*screening) (*reports.Report, error)) (_ *reports.Report, err error) {
	s := &screening{seed: cmp.Or(compat.RapidSeed(), budget.FreshSeed())}
	checked := sync.OnceValues(func() (*reports.Report, error) { return check(s) })
	d := &dealer{workload: g.workload, name: name}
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
			report, err := s.lead(crew, options, g.seed)
			if err == nil && report.Verdict == reports.Passed && crew.Ahead() > 1 {
				s.report, s.scouts = report, &scouts{crew: crew, next: ticket{Seed: s.seed, First: g.seed}}
				_, _ = checked() // while the workers are there
			}
			return report, err
		},
	}.Run(ctx, g.test)
	if d.close(); s.scouts != nil || err == nil && !worker.Is() && s.report.Verdict == reports.Passed {
		return checked()
	}
	if err == nil && g.test != "" {
		for i := range s.report.Findings {
			s.report.Findings[i].Repeat = fmt.Sprintf("%s -rapid.seed=%d", gotest.Command(g.test), s.seed)
		}
	}
	return s.report, err
}

func (s *screening) lead(crew *worker.Crew[ticket, screened], options *campaign.Options, first uint64) (*reports.Report, error) {
	var (
		orders            []*worker.Order[ticket, screened]
		runs, undisturbed int
	)
	for s.passed = nil; !crew.Over(); orders = orders[1:] {
		for len(orders) < crew.Ahead() {
			t := ticket{Seed: s.seed, First: first, Place: len(s.passed) + len(orders)}
			orders = append(orders, crew.Place(func() ticket { return t }))
		}
		result, whole := crew.Collect(orders[0])
		if !whole || result.Mark == "" || result.Outcome != "" {
			break
		}
		s.passed, runs, undisturbed = append(s.passed, result), runs+result.Runs, undisturbed+result.Undisturbed
		if options.Progress != nil {
			options.Progress(options.Seed, runs, 0)
		}
	}
	for _, o := range orders {
		o.Withdraw()
	}
	report, err := crew.Report()
	report.Seed, report.Runs, report.Explored.Undisturbed = options.Seed, runs+len(report.Findings), undisturbed
	report.Conclude()
	return report, err
}

// try leaves nothing in the report of a workload that does not pass.
func (g *generated) try(d drawn) screened {
	result := screened{Mark: g.markOf(d), Outcome: g.outcomeOf(d)}
	if result.Outcome != "" {
		g.Reset()
		return result
	}
	result.Runs, result.Undisturbed, result.Notes = g.Report.Runs, g.Report.Explored.Undisturbed, g.notes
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

// A dealer draws what rapid would.
type dealer struct {
	workload *rapid.Generator[[]Step]
	name     string

	next func() (drawn, bool)
	stop func()
	// last is the workload drawn most recently, if more is set, and dealt counts it.
	last  drawn
	more  bool
	dealt int
	// fails is what rapid has been told so far, and will be.
	fails []int
}

func (d *dealer) deal(t ticket) (drawn, bool) {
	untold := func(place int) bool { return place >= d.dealt-1 }
	told := slices.DeleteFunc(slices.Clone(d.fails), untold)
	if d.fails = t.Fails; d.next == nil || !untold(t.Place) || !slices.Equal(told, slices.DeleteFunc(slices.Clone(t.Fails), untold)) {
		d.close()
		d.dealt = 0
		d.next, d.stop = iter.Pull(func(yield func(drawn) bool) {
			defer compat.RapidAlone(t.Seed)()
			wanted := true
			rapid.Check(&rapidTB{TB: noTest{d.name}}, func(r *rapid.T) {
				if wanted = wanted && yield(draw(r, d.workload, t.First)); wanted && slices.Contains(d.fails, d.dealt-1) {
					r.Fatal("it fails")
				}
			})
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
