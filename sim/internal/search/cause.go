package search

import (
	"slices"
	"sort"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Without the step that makes a Secret, an operator fails just as it does when the
// Secret is deleted too early. Without the step that it rests on, so does an assertion.
// Such a run is smaller, and tells of something else. So dropping steps may not break
// what worked: those that passed with no fault have to go on passing.

// keepsTheCause reports whether fewer steps fail for the reason that the first did.
func (s *shrinker) keepsTheCause(steps []*step.Step) bool {
	all := s.first.Run.Plan.Steps
	if s.sound < 0 {
		s.sound = len(all)
		if s.failsUnaided(all, schedule.AtRest) {
			s.sound = sort.Search(len(all)-1, func(n int) bool { return s.failsUnaided(all[:n+1], schedule.AtRest) })
		}
	}
	isAssertion := s.first.OfUser && s.first.Check == check.Converged
	if isAssertion && s.sound < len(all) {
		return s.keepsActs(steps)
	}
	// An assertion may also rest on the user's having waited.
	if isAssertion && s.dropsAWait(steps) && s.failsUnaided(steps, schedule.AtOnce) && !s.failsInAHurry() {
		return false
	}
	worked := slices.DeleteFunc(slices.Clone(steps), func(one *step.Step) bool { return !slices.Contains(all[:s.sound], one) })
	return len(worked) == 0 || !s.failsUnaided(worked, schedule.AtRest)
}

func (s *shrinker) dropsAWait(steps []*step.Step) bool {
	return slices.ContainsFunc(s.plan().Steps, func(one *step.Step) bool { return one.Settles() && !slices.Contains(steps, one) })
}

// failsUnaided reports whether some steps fail in the same way with no fault.
func (s *shrinker) failsUnaided(steps []*step.Step, pace schedule.Pace) bool {
	if s.first.Compared {
		return false // Such a run is what others are compared with.
	}
	p := s.first.Run.Plan
	p.Steps, p.Timing.Pace = steps, pace
	s.budget.Spend(1)
	return s.attempt(Attempt{p.Plain(), byItself}) != nil
}

// keepsActs reports whether the steps still hold all that act before the failure.
// An assertion that fails anyway gives no way to tell which of them it is about.
func (s *shrinker) keepsActs(steps []*step.Step) bool {
	return !slices.ContainsFunc(s.best.Run.Trace, func(e *trace.Entry) bool {
		return e.Step != nil && !e.Step.Settles() && !slices.Contains(steps, e.Step)
	})
}
