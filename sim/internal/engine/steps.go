package engine

import (
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// user is the state of the user's side of a run.
type user struct {
	// previous is the last step, and paced the last that is not a placed fault.
	previous, paced *step.Step
	// acted is the index of the last step that acted, or -1, and actedAt when it did.
	acted   int
	actedAt time.Time
	// departedAtRest is how many departures there had been at the last Settle.
	departedAtRest int
	// client serves the Do step under way, which is doing.
	client client.Client
	doing  atomic.Pointer[doing]
}

// makeSteps makes all the steps and the last Settle, and reports whether the run is still on.
func (r *run) makeSteps() bool {
	for _, s := range r.plan.Steps {
		if r.outcome.Step = s; !r.makeStep(s) {
			return false
		}
		if r.user.previous = s; s.Verb != step.Place {
			r.user.paced = s
		}
	}
	return r.makeStep(&step.Step{Verb: step.Settle, Index: -1})
}

func (r *run) makeStep(s *step.Step) bool {
	v, ok := verbs[s.Verb]
	if !ok {
		panic(fmt.Sprintf("%s has a verb that is not in the list", s.Title()))
	}
	if !s.Acts() {
		return v.make(r, s)
	}
	if s.Verb != step.Inherit && !r.awaitTurn(s) || !v.make(r, s) {
		return false
	}
	r.acted(s)
	return true
}

// acted gives the operators new work, and lets faults resume.
func (r *run) acted(s *step.Step) {
	r.user.acted, r.user.actedAt = s.Index, time.Now()
	r.Rest.Disturb(time.Now())
	r.faults.Stepped()
}

func (r *run) record(s *step.Step) *trace.Entry {
	return r.Begin(&trace.Entry{Kind: trace.Step, Name: "step " + strconv.Itoa(s.Index), Actor: "user", Lane: "user", Step: s, Tell: verbs[s.Verb].tell})
}

// awaitTurn waits for the moment at which a step that acts is made. After a Settle,
// an Advance or a placed fault, that is at once.
func (r *run) awaitTurn(s *step.Step) bool {
	follows := func(last *step.Step) bool { return last == nil || last.Acts() }
	if r.plan.Timing.Pace == schedule.AtRest && follows(r.user.paced) && !r.rest(r.Quiet) {
		return false
	}
	r.faults.StepWaits = r.plan.Timing.Pace == schedule.WhenCalm && follows(r.user.previous)
	defer func() { r.faults.StepWaits = false }()
	if !r.Collect() {
		return false
	}
	calm := r.Rest.Calm(r.Pass(schedule.Point{Class: schedule.Turn, Name: schedule.BeforeStep(s.Index)}))
	return r.Until(func(now time.Time, idle bool) (bool, time.Time) {
		if !r.faults.StepWaits {
			return true, now
		}
		return calm(now, idle)
	})
}

// rest waits for rest, and reports whether the run is still on.
func (r *run) rest(quiet time.Duration) bool { return r.Until(r.guest.bounded(r.Rest.AtRest(quiet))) }

// linger waits until there has been no progress for that long, and reports whether the run is still on.
func (r *run) linger(d time.Duration) bool {
	for goal := range r.Rest.Patiently(d) {
		if !r.Until(goal) {
			return false
		}
	}
	return true
}
