package search

import (
	"slices"

	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Some parts of a run cannot simply be dropped, though the failure does not need
// them: they only bring the run to the point that a later departure names. The
// passes here aim departures anew.

// mostPoints bounds the points that one departure is tried at.
const mostPoints = 16

// dropAndShift drops a departure or a step, and aims the rest at earlier points of the same names.
func (s *shrinker) dropAndShift() {
	for _, p := range withOneLess(s.plan()) {
		for _, departures := range append(earlier(p.Departures), crashesAtEnd(p)...) {
			if p.Departures = departures; !s.budget.Spend(1) || s.fails(p) {
				return
			}
		}
	}
}

func withOneLess(p plan.Plan) (plans []plan.Plan) {
	for i := range p.Departures {
		less := p
		less.Departures = slices.Delete(slices.Clone(p.Departures), i, i+1)
		plans = append(plans, less)
	}
	for i := 0; i < len(p.Steps) && len(p.Steps) > 1; i++ {
		less := p
		less.Steps = slices.Delete(slices.Clone(p.Steps), i, i+1)
		plans = append(plans, less)
	}
	return plans
}

// earlier returns the departures aimed one point sooner, and aimed at the first.
func earlier(departures []schedule.Departure) [][]schedule.Departure {
	sooner, first := slices.Clone(departures), slices.Clone(departures)
	for i, d := range departures {
		sooner[i].Nth, first[i].Nth = max(d.Nth-1, 0), 0
	}
	return slices.CompactFunc([][]schedule.Departure{departures, sooner, first}, slices.Equal)[1:]
}

// crashesAtEnd returns the departures with the crashes put off until the work is done, if there are any.
func crashesAtEnd(p plan.Plan) [][]schedule.Departure {
	moved := slices.Clone(p.Departures)
	for i, d := range moved {
		if d.Type == fault.Crash && len(p.Steps) > 0 {
			moved[i].At, moved[i].Nth = schedule.IdleAfter(p.Steps[len(p.Steps)-1].Index), 0
		}
	}
	return slices.CompactFunc([][]schedule.Departure{p.Departures, moved}, slices.Equal)[1:]
}

// replaceFaults looks for a run that fails with no fault, because a step comes at
// a bad moment, and else for one that needs just one: lag, or one of its own at another point.
func (s *shrinker) replaceFaults() {
	faults := s.best.Run.Faults()
	if faults > 0 && s.plan().Races() && s.failsAlone(schedule.Departure{Type: schedule.Step}, trace.Request) {
		return
	}
	if faults > 1 && s.failsAlone(schedule.Departure{Type: schedule.Lag, Moves: schedule.UntilIdle}, trace.Event) {
		return
	}
	for _, d := range slices.Backward(s.plan().Departures) {
		i := slices.IndexFunc(s.best.Run.Trace, func(e *trace.Entry) bool { return e.Name == d.At })
		if faults > 1 && d.Type.IsFault() && i >= 0 && s.failsAlone(d, s.best.Run.Trace[i].Kind) {
			return
		}
	}
}

// failsAlone tries d as the only departure, at the first points of a kind that are about an object.
func (s *shrinker) failsAlone(d schedule.Departure, kind trace.Kind) bool {
	seen, tried := map[string]int{}, 0
	for _, e := range s.best.Run.Trace {
		if e.Kind != kind || e.Verb == "list" || e.Verb == "watch" {
			continue
		}
		if tried++; tried > mostPoints || !s.budget.Spend(1) {
			break
		}
		d.At, d.Nth = e.Name, seen[e.Name]
		if seen[e.Name]++; s.failsWith(append(s.plan().Setup(), d)) {
			return true
		}
	}
	return false
}
