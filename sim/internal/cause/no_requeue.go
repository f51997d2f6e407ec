package cause

import (
	"fmt"
	"time"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// noRequeue finds work that needed only one more reconcile, though nothing had changed since the last.
func noRequeue(q *inquiry) *found {
	end, work := q.undone()
	if end == nil || asksAgain(end.Reconcile) {
		return nil
	}
	if f := q.leftForAnotherPass(end, work, fmt.Sprintf("no event starts one, and %s asks for no requeue", end.Reconcile)); f != nil {
		return f
	}
	// It is not time that the work waits for, if a pass just after the last change does it.
	changed := q.run.where(func(e *trace.Entry) bool {
		return len(e.Changes) > 0 || e.Kind == trace.Event || e.Verb == "call" || e.Kind == trace.Step && e.Step.Acts()
	}).last()
	if changed == nil || q.run.in(end.Reconcile).has(func(e *trace.Entry) bool { return e.Verb == "call" }) || !q.requeued(end, changed.At+moment).failed() {
		return nil
	}
	if proof := q.requeuedLate(end).as("if a reconcile comes late enough"); proof != nil {
		return &found{proof: proof, lines: linesOf(work), text: fmt.Sprintf(
			"The %s is due only later, when no event comes, and %s asks for no requeue.", act(work), end.Reconcile)}
	}
	return nil
}

// negativeRequeue finds a reconcile that meant to ask for another, at a time that had passed.
func negativeRequeue(q *inquiry) *found {
	end, work := q.undone()
	if end == nil || end.Reconcile.RequeueAfter >= 0 {
		return nil
	}
	return q.leftForAnotherPass(end, work, fmt.Sprintf("%s returns a negative RequeueAfter, which asks for none", end.Reconcile))
}

// leftForAnotherPass returns the cause with why no pass comes, if one more at once does the work.
func (q *inquiry) leftForAnotherPass(end, work *trace.Entry, why string) *found {
	proof := q.requeued(end, 0).as("if another reconcile follows")
	if proof == nil {
		return nil
	}
	return &found{proof: proof, lines: linesOf(work), text: fmt.Sprintf("The %s is left for another pass, but %s.", act(work), why)}
}

// undone returns the first work that a probe brought to light, and the end of the last reconcile of its key before that.
func (q *inquiry) undone() (end, work *trace.Entry) {
	work = q.probes.where(isEffect).where(q.about).first()
	if q.Check != "missed-wakeup" || work == nil || work.Reconcile == nil {
		return nil, nil
	}
	return q.run.where(isKind(trace.End)).where(func(e *trace.Entry) bool {
		return e.Reconcile.Controller == work.Reconcile.Controller && e.Reconcile.Key == work.Reconcile.Key
	}).last(), work
}

// requeuedLate has a reconcile followed by another just before the probes.
func (q *inquiry) requeuedLate(end *trace.Entry) attempt {
	return q.requeued(end, q.probes[0].At-time.Second)
}
