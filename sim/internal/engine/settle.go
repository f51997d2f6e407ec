package engine

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/checks"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/truth"
)

// settle waits for rest and runs the checks. Right after another that has, it
// runs only the step's own.
func (r *run) settle(s, previous *step.Step) bool {
	if previous != nil && previous.Settles() {
		if s.Verb != step.Settle {
			r.recordStep(s)
			r.judge(func() []*checks.Failure { return r.assertion(s) })
		}
		return !r.over
	}
	if !r.awaitCalm() {
		return false
	}
	r.interlude(schedule.Idle, schedule.IdleAfter(indexOf(previous)))
	if !r.rest(r.Quiet) {
		return false
	}
	r.withdrawPlaced()
	defer r.heal()()
	if !r.runCloseTimers() {
		return false
	}
	r.recordStep(s)
	r.judge(func() []*checks.Failure { return slices.Concat(r.stalls(), r.assertion(s), r.unconverged()) })
	if !r.stepped.IsZero() {
		r.Converge = max(r.Converge, r.progress.Last.Sub(r.stepped))
	}
	for _, p := range r.running() {
		// A retry that may still be pending must be waited for before the probes.
		if !p.hidden.retryBy.After(time.Now()) {
			p.hidden = hiddenQueue{}
		}
	}
	return !r.over
}

func indexOf(s *step.Step) int {
	if s == nil {
		return -1
	}
	return s.Index
}

func (r *run) awaitCalm() bool {
	began := time.Now()
	return r.until(func(now time.Time, idle bool) (bool, time.Time) {
		due := later(r.progress.Last, began).Add(calm)
		return idle && !now.Before(due) || now.Sub(began) > calmAtMost, due
	})
}

// judge runs checks at rest. Before it lets one fail, it waits for whatever rest
// was called in spite of: polls that were cut short, and timers soon due.
func (r *run) judge(check func() []*checks.Failure) {
	failures := r.sifted(check)
	if slices.ContainsFunc(failures, func(f *checks.Failure) bool { return !f.Warning }) {
		before := r.made
		if r.bePatient(); r.made != before {
			failures = r.sifted(check)
		}
		// A cache that was changed in place is the cause of whatever else went wrong.
		for _, p := range r.running() {
			r.checkCaches(p)
		}
	}
	for _, f := range failures {
		r.report(f)
	}
}

func (r *run) sifted(check func() []*checks.Failure) []*checks.Failure {
	defer r.drain()
	return slices.DeleteFunc(check(), func(f *checks.Failure) bool { return f == nil || r.Rules.Hide(f) })
}

func (r *run) bePatient() {
	if r.progress.Hasty {
		r.progress.Patient, r.progress.Hasty, r.progress.Last = true, false, time.Now()
		if !r.rest(r.Quiet) {
			return
		}
	}
	r.runTimers(patience * r.Quiet)
}

// stalls returns the failures that keep work from being done.
func (r *run) stalls() []*checks.Failure {
	var failures []*checks.Failure
	for _, o := range r.operators {
		if o.exits >= crashLoopExits {
			failures = append(failures, r.crashLoop(o))
		}
	}
	for _, attempt := range r.retries.Loops(r.calmAt) {
		if host.IsMissingKind(attempt.Err) {
			r.end(Result{Err: lacking(attempt.Who, attempt.Err)})
		}
		failures = append(failures, attempt.Failure())
	}
	return append(failures, checks.Terminating(&r.ledger)...)
}

func (r *run) crashLoop(o *operator) *checks.Failure {
	switch err := o.lastExit; {
	case err == nil:
		return &checks.Failure{
			Check: checks.EarlyExit, Cause: o.Name, Warning: true,
			Message: o.Name + " returns each time that it is started; a process should run until its context ends",
		}
	case host.IsMissingKind(err):
		r.end(Result{Err: lacking(o.Name, err)})
	case misconfigured(err):
		r.end(Result{Err: fmt.Errorf("operator %s: %w", o.Name, err)})
	}
	message := fmt.Sprintf("%s exits each time that it is started: %v", o.Name, o.lastExit)
	if strings.Contains(message, "error listening on") {
		message += " (to host a controller-runtime manager, use sim.Manager rather than sim.Process)"
	}
	return &checks.Failure{Check: checks.ErrorLoop, Cause: o.Name + " exits", Message: message}
}

func lacking(who string, err error) error {
	fix := "add its Go type to the scheme, with its package's AddToScheme"
	if strings.Contains(err.Error(), "no matches for") {
		fix = "add the file of its CustomResourceDefinition to the CRDs"
	}
	return fmt.Errorf("%s uses a kind that is missing; %s: %w", who, fix, err)
}

func (r *run) assertion(s *step.Step) []*checks.Failure {
	switch s.Verb {
	case step.Expect:
		if err := r.evaluate(s.Title(), s.Condition); err != nil {
			return []*checks.Failure{{
				Check: checks.Converged, Cause: fmt.Sprintf("step %d", s.Index+1), OfUser: true, Message: fmt.Sprintf("%s: at rest, %v", s.Title(), err),
			}}
		}
	case step.Assert, step.Error:
		f, err := checks.Assertion(r.ctx, r.truth, s)
		if err != nil {
			r.end(Result{Err: err})
		}
		return []*checks.Failure{f}
	default:
	}
	return nil
}

func (r *run) unconverged() []*checks.Failure {
	var failures []*checks.Failure
	if r.Converged != nil {
		if err := r.evaluate("Config.Converged", r.Converged); err != nil {
			failures = append(failures, &checks.Failure{Check: checks.Converged, Cause: "condition", OfUser: true, Message: "at rest, " + err.Error()})
		}
	}
	for _, f := range checks.Behind(&r.ledger) {
		r.outcome.Behind = append(r.outcome.Behind, f.Object)
		f.Warning = r.Yardstick == nil || r.Yardstick.LeavesBehind(f.Object)
		failures = append(failures, f)
	}
	return failures
}

// checkCaches looks for cached objects that a process has changed in place.
func (r *run) checkCaches(p *process) {
	for _, l := range p.lanes {
		if r.over || l.informer == nil {
			continue
		}
		if m := l.informer.Mutation(); m != nil {
			object := subjectOf(m.Key)
			object.Group, object.Kind = l.kind.Group, l.kind.Kind
			r.report(checks.Mutated(p.Name, object, state.Content(m.Before), state.Content(m.After)))
		}
	}
}

// exists reports whether an object is there. With no group, any may have the kind.
func (r *run) exists(object trace.Ref) bool {
	for _, resource := range r.server.Resources() {
		if kind := resource.GVK.GroupKind(); kind == (schema.GroupKind{Group: object.Group, Kind: object.Kind}) || object.Group == "" && fits(object.Kind, kind.Kind) {
			if _, ok := r.server.Get(resource, truth.Namespace(resource, object.Namespace), object.Name); ok {
				return true
			}
		}
	}
	return false
}
