package cause

import (
	"bytes"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// droppedError finds a request that failed in a reconcile which then asked for no retry.
func droppedError(q *inquiry) *found {
	for _, failed := range latest(q.run.where(isFailure).where(q.neverMade)) {
		end := q.run.in(failed.Reconcile).where(isKind(trace.End)).first()
		if end == nil || asksAgain(end.Reconcile) {
			continue
		}
		proof := q.retried(failed, end)
		if proof == nil {
			continue
		}
		fate := "was dropped: %s returned no error and no requeue."
		if end.Reconcile.Terminal {
			fate = "ended %s with a terminal error, which is never retried."
		}
		return &found{proof: proof, lines: linesOf(failed), text: "The error of the " + act(failed) + " " + fmt.Sprintf(fate, end.Reconcile)}
	}
	return nil
}

// retried has a reconcile made again at once, or else once whatever failed its request is over.
func (q *inquiry) retried(failed, end *trace.Entry) *Alternative {
	for _, at := range []time.Duration{0, q.run.last().At} {
		retry := q.requeued(end, at)
		again := retry.entries.like(failed)
		if proof := retry.as("if " + end.Reconcile.String() + " is retried"); proof != nil && (entries(proof.Trace).like(failed).has(succeeded) || isLost(failed)) {
			return proof
		}
		if len(again.where(isFailure)) <= len(q.run.like(failed).where(isFailure)) {
			break // The retry did not fail, so a later one would do no better.
		}
	}
	return nil
}

// isFailure is true of an error that says more than that there is nothing to do.
func isFailure(e *trace.Entry) bool {
	return e.Kind == trace.Request && e.Err != nil && !apierrors.IsNotFound(e.Err) && !apierrors.IsAlreadyExists(e.Err)
}

// isTaken is true of a create that was refused for its name.
func isTaken(e *trace.Entry) bool { return e.Kind == trace.Request && apierrors.IsAlreadyExists(e.Err) }

func succeeded(e *trace.Entry) bool { return e.Err == nil }

// neverMade reports whether no later try of a request succeeded.
func (q *inquiry) neverMade(request *trace.Entry) bool {
	return !q.run.after(request).madeUpFor(request)
}

// madeUpFor reports whether the entries have a try of a request that succeeded. All creates
// of a kind are alike, and one that failed may have the name of its object only in its body.
func (all entries) madeUpFor(request *trace.Entry) bool {
	return all.like(request).where(succeeded).has(func(e *trace.Entry) bool {
		return e.Verb != "create" || len(e.Changes) == 0 || e.Changes[0].Latest().GetGenerateName() != "" || bytes.Contains(request.Sent, []byte(e.Object.Name))
	})
}

func asksAgain(r *trace.Reconcile) bool {
	return r.Err != nil && !r.Terminal || r.Err == nil && (r.Requeue || r.RequeueAfter > 0)
}
