package cause

import (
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

func succeeded(e *trace.Entry) bool { return e.Err == nil }

// neverMade reports whether no later try of a request succeeded.
func (q *inquiry) neverMade(request *trace.Entry) bool {
	return !q.run.after(request).like(request).has(succeeded)
}

func asksAgain(r *trace.Reconcile) bool {
	return r.Err != nil && !r.Terminal || r.Err == nil && (r.Requeue || r.RequeueAfter > 0)
}
