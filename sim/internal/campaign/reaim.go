package campaign

import (
	"slices"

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
	for _, p := range withOneLess(s.best.script()) {
		for _, departures := range append(earlier(p.departures), crashesAtEnd(p)...) {
			if p.departures = departures; !s.budget.Spend(1) || s.fails(p) {
				return
			}
		}
	}
}

func withOneLess(p plan) (plans []plan) {
	for i := range p.departures {
		less := p
		less.departures = slices.Delete(slices.Clone(p.departures), i, i+1)
		plans = append(plans, less)
	}
	for i := 0; i < len(p.steps) && len(p.steps) > 1; i++ {
		less := p
		less.steps = slices.Delete(slices.Clone(p.steps), i, i+1)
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
func crashesAtEnd(p plan) [][]schedule.Departure {
	moved := slices.Clone(p.departures)
	for i, d := range moved {
		if d.Type == schedule.Crash && len(p.steps) > 0 {
			moved[i].At, moved[i].Nth = schedule.IdleAfter(p.steps[len(p.steps)-1].Index), 0
		}
	}
	return slices.CompactFunc([][]schedule.Departure{p.departures, moved}, slices.Equal)[1:]
}

// replaceFaults looks for a run that fails with no fault, because a step comes at
// a bad moment, and else for one that needs just one: lag, or one of its own at another point.
func (s *shrinker) replaceFaults() {
	faults := s.best.faults()
	if faults > 0 && s.best.hasRacingSteps() && s.failsAlone(schedule.Departure{Type: schedule.Step}, trace.Request) {
		return
	}
	if faults > 1 && s.failsAlone(schedule.Departure{Type: schedule.Lag, Moves: schedule.UntilIdle}, trace.Event) {
		return
	}
	for _, d := range slices.Backward(s.best.Departures) {
		i := slices.IndexFunc(s.best.Trace, func(e *trace.Entry) bool { return e.Name == d.At })
		if faults > 1 && d.Type.IsFault() && i >= 0 && s.failsAlone(d, s.best.Trace[i].Kind) {
			return
		}
	}
}

// hasRacingSteps reports whether some step follows another with no Settle between them.
func (t *trial) hasRacingSteps() bool {
	steps := t.plan.steps
	for i := 1; i < len(steps); i++ {
		if !steps[i-1].Settles() && !steps[i].Settles() {
			return true
		}
	}
	return false
}

// failsAlone tries d as the only departure, at the first points of a kind that are about an object.
func (s *shrinker) failsAlone(d schedule.Departure, kind trace.Kind) bool {
	seen, tried := map[string]int{}, 0
	for _, e := range s.best.Trace {
		if e.Kind != kind || e.Verb == "list" || e.Verb == "watch" {
			continue
		}
		if tried++; tried > mostPoints || !s.budget.Spend(1) {
			break
		}
		d.At, d.Nth = e.Name, seen[e.Name]
		if seen[e.Name]++; s.failsWith([]schedule.Departure{d}) {
			return true
		}
	}
	return false
}
