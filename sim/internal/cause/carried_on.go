package cause

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// carriedOn finds a request that failed in a reconcile which went on as if it had not, so that no retry could mend it.
func carriedOn(q *inquiry) *found {
	for _, failed := range latest(q.run.where(isFailure)) {
		rest := q.run.after(failed).in(failed.Reconcile)
		next := rest.where(isEffect).first()
		if next == nil || failed.Reconcile.Err != nil || !rest.has(isKind(trace.End)) || rest.madeUpFor(failed) {
			continue
		}
		proof := q.spared(failed)
		if proof == nil {
			continue
		}
		var result string
		switch {
		case q.repeats(next, proof.Trace):
			result = "That had been done before."
		case isWrite(failed) && q.neverMade(failed) && q.omits(failed, proof.Trace):
			result = "No later pass made up for it."
		default:
			continue
		}
		return &found{proof: proof, lines: linesOfBoth(failed, next), text: fmt.Sprintf(
			"The error of the %s was dropped: %s went on to the %s, and returned no error. %s", act(failed), failed.Reconcile, act(next), result)}
	}
	return nil
}
