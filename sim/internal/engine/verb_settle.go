package engine

import (
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// settleVerb waits for rest and runs the checks, which also judge what the step itself asks for.
func settleVerb() verb {
	return verb{make: (*run).settle, tell: func(e *trace.Entry) string {
		if e.Step.Verb == step.Settle {
			return "waits until the cluster is at rest"
		}
		return "at rest, checks: " + e.Step.String()
	}}
}

func (r *run) settle(s *step.Step) bool {
	previous := r.user.previous
	again := previous != nil && previous.Settles()
	if again && s.Verb == step.Settle || !again && !r.comeToRest() {
		return !r.Over()
	}
	defer r.faults.Heal()()
	r.record(s)
	if r.view.Step = s; !r.judge(r.checks.AtRest) {
		return false
	}
	if r.user.departedAtRest = r.faults.Departed; r.user.acted >= 0 {
		r.outcome.Converge = max(r.outcome.Converge, r.Rest.LastProgress().Sub(r.user.actedAt))
	}
	if !again && s.Index >= 0 {
		r.outcome.Rests = append(r.outcome.Rests, *r.snapshot(s))
	}
	return !r.Over()
}

// comeToRest lets faults strike once more when the work is done, waits for rest, and withdraws the placed faults.
func (r *run) comeToRest() bool {
	after := -1
	if r.user.previous != nil {
		after = r.user.previous.Index
	}
	if !r.Until(r.Rest.Calm(time.Time{})) {
		return false
	}
	r.Pass(schedule.Point{Class: schedule.Idle, Name: schedule.IdleAfter(after)})
	if !r.rest(r.Quiet) {
		return false
	}
	r.faults.Withdraw()
	return true
}

// judge runs checks at rest, and reports whether the run is still on. What is wrong
// at rest is believed only if it is still wrong after a long wait.
func (r *run) judge(checks func(*check.View) []*check.Failure) bool {
	ask := func() []*check.Failure {
		if err := r.setupError(); err != nil {
			r.Stop(err)
		}
		defer r.Drain()
		return checks(&r.view)
	}
	failures := ask()
	if slices.ContainsFunc(failures, func(f *check.Failure) bool { return !f.Warning && !r.setup.Rules.Hide(f) }) && r.linger(r.Rest.Patience()) {
		failures = ask()
		r.InspectCaches() // One that was changed in place is the cause of whatever else went wrong.
	}
	r.report(failures)
	return !r.Over()
}

func (r *run) snapshot(s *step.Step) *check.Rest {
	taken := &check.Rest{Step: s, Entries: len(r.Trace), Changes: len(r.Ledger.History)}
	if rests := r.outcome.Rests; len(rests) > 0 && rests[len(rests)-1].Changes == taken.Changes && r.setup.Externals == nil {
		taken.State = rests[len(rests)-1].State
	} else {
		taken.State = r.Ledger.Snapshot(r.view.Externals())
	}
	return taken
}
