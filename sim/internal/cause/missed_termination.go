package cause

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// missedTermination finds work that is done only by a pass which happens to see an object terminating.
func missedTermination(q *inquiry) *found {
	proof := q.nearest()
	if proof == nil {
		return nil
	}
	whole := entries(proof.Trace)
	for _, work := range latest(whole.where(isEffect).where(q.about).where(func(e *trace.Entry) bool { return len(q.run.like(e)) == 0 })) {
		for _, read := range whole.before(work).in(work.Reconcile).where(whole.seesTerminating) {
			ours := q.run.where(reads(read.Object)).where(func(e *trace.Entry) bool {
				return e.Reconcile != nil && e.Reconcile.Controller == work.Reconcile.Controller && e.Object == read.Object
			})
			if last := ours.last(); last != nil && q.run.seenBy(last, read.Object) == nil && !ours.has(q.run.seesTerminating) {
				return &found{proof: proof, lines: linesOf(work), text: fmt.Sprintf(
					"The %s is made by a pass that sees %s terminating. In this run it was gone before any pass did, since no finalizer held it.", act(work), read.Object)}
			}
		}
	}
	return nil
}

func (all entries) seesTerminating(e *trace.Entry) bool {
	if !isRead(e) {
		return false
	}
	seen := all.seenBy(e, e.Object)
	return seen != nil && seen.GetDeletionTimestamp() != nil && len(seen.GetFinalizers()) == 0
}
