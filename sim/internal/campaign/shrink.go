package campaign

import (
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/checks"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/shrink"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// Shrinking makes about as many moves whatever the length of the run, within these bounds on its runs.
const (
	shrinkMoves                  = 150_000
	fewestAttempts, mostAttempts = 12, 400
)

// A shrinker holds the smallest run so far that fails as the first did.
type shrinker struct {
	*Campaign
	best   *trial
	want   *checks.Failure
	budget shrink.Budget
	// baselinePasses is whether the undisturbed runs of the first steps did.
	baselinePasses bool
}

func (c *Campaign) shrink(t *trial) *trial {
	s := &shrinker{Campaign: c, best: t, want: t.Failure, baselinePasses: c.baseline(t.plan.steps).yardstick != nil}
	s.budget = shrink.Budget(min(max(shrinkMoves/(len(t.Trace)+1), fewestAttempts), mostAttempts))
	for size := -1; size != s.size() && s.budget > 0; {
		size = s.size()
		s.dropTypes()
		s.dropDepartures()
		s.dropSteps()
		if size == s.size() {
			s.dropAndShift()
		}
		if size == s.size() {
			s.replaceFaults()
		}
	}
	shrink.Each(s.best.Departures, &s.budget, simpler, s.failsWith)
	if p := s.best.script(); p.timing.SlowUpdates {
		p.timing.SlowUpdates = false
		s.fails(p)
	}
	return s.best
}

func (s *shrinker) size() int {
	return len(s.best.plan.steps) + len(s.best.Departures) + s.best.faults()
}

// dropTypes tries without each type of departure as a whole, since most have nothing to do with the failure.
func (s *shrinker) dropTypes() {
	var types []schedule.Type
	for _, d := range s.best.Departures {
		if !slices.Contains(types, d.Type) {
			types = append(types, d.Type)
		}
	}
	// The graver faults go first, for a story that needs less to go wrong.
	slices.SortStableFunc(types, func(a, b schedule.Type) int {
		return slices.Index(schedule.Faults(), b) - slices.Index(schedule.Faults(), a)
	})
	for _, gone := range types {
		kept := slices.DeleteFunc(slices.Clone(s.best.Departures), func(d schedule.Departure) bool { return d.Type == gone })
		if len(kept) < len(s.best.Departures) && s.budget.Spend(1) {
			s.failsWith(kept)
		}
	}
}

func (s *shrinker) dropDepartures() { shrink.List(s.best.Departures, &s.budget, s.failsWith) }

func (s *shrinker) failsWith(departures []schedule.Departure) bool {
	p := s.best.script()
	p.departures = departures
	return s.fails(p)
}

func (s *shrinker) dropSteps() {
	shrink.List(s.best.plan.steps, &s.budget, func(steps []*step.Step) bool {
		p := s.best.script()
		p.steps = steps
		return len(steps) > 0 && s.fails(p)
	})
}

// fails makes a run, and keeps it if it fails in the same way. Undisturbed runs
// are made only where they decide that.
func (s *shrinker) fails(p plan) bool {
	var base *baseline
	if s.needsYardstick() && !p.undisturbed {
		base = s.spentOn(p.steps)
	}
	t := s.try(p, base)
	if t == nil || t.Failure == nil || t.Failure.Key() != s.want.Key() {
		return false
	}
	// Without the step that it rests on, an assertion fails too, but for no fault of the operator.
	if s.want.OfUser && len(p.steps) != len(s.best.plan.steps) &&
		(checks.Gist(t.Failure.Message) != checks.Gist(s.best.Failure.Message) || s.baselinePasses && s.spentOn(p.steps).yardstick == nil ||
			!s.baselinePasses && s.want.Check == checks.Converged && !s.keepsActs(p.steps)) {
		return false
	}
	s.best = t
	return true
}

// keepsActs reports whether the steps still hold all that act before the failure.
// An assertion that fails anyway gives no way to tell which of them it is about.
func (s *shrinker) keepsActs(steps []*step.Step) bool {
	for _, e := range s.best.Trace {
		if e.Step != nil && !e.Step.Settles() && !slices.Contains(steps, e.Step) {
			return false
		}
	}
	return true
}

func (s *shrinker) needsYardstick() bool {
	check := s.want.Check
	return check == checks.Divergence || check == checks.WrongDelete || check == checks.Converged && !s.want.OfUser
}

func (s *shrinker) spentOn(steps []*step.Step) *baseline {
	known := len(s.baselines)
	base := s.baseline(steps)
	if len(s.baselines) > known {
		s.budget.Spend(len(base.trials))
	}
	return base
}

// simpler returns milder forms of a departure.
func simpler(d schedule.Departure) []schedule.Departure {
	var forms []schedule.Departure
	with := func(edit func(*schedule.Departure)) {
		form := d
		if edit(&form); form != d {
			forms = append(forms, form)
		}
	}
	switch d.Type {
	case schedule.APIError:
		with(func(d *schedule.Departure) { d.Moves, d.Variant = 0, schedule.InternalError })
	case schedule.Lag, schedule.Delay:
		if d.For > 0 {
			with(func(d *schedule.Departure) { d.For, d.Moves = 0, schedule.UntilIdle })
		}
	case schedule.WatchDrop, schedule.WatchExpire:
		with(func(d *schedule.Departure) { d.For = 0 })
	default:
	}
	if d.For > time.Second {
		with(func(d *schedule.Departure) { d.For = time.Second })
	}
	return forms
}
