package cause

import (
	"cmp"
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// notUpdated finds a field of a child that a reconcile left as it was, after an edit that called for another value.
// A status is left out, since it may only mirror something else that is wrong.
func notUpdated(q *inquiry) *found {
	d := q.Difference
	if q.Check != "history" && q.Check != "unrepaired" || d.Path == "" || state.Within(d.Path, "status") {
		return nil
	}
	settings := q.run.changing(decides(d))
	own := settings.where(func(e *trace.Entry) bool { return e.Reconcile != nil }).last()
	edit := q.run.changing(func(c *trace.Change) bool { return c.By.Role == trace.ByUser || c.By.Role == trace.ByFault }).last()
	if own == nil || edit == nil || q.run.after(edit).changing(decides(d)).first() != nil {
		return nil
	}
	since := q.run.after(edit).where(func(e *trace.Entry) bool {
		return e.Reconcile != nil && e.Reconcile.Controller == own.Reconcile.Controller && e.Reconcile.Key == own.Reconcile.Key
	})
	end := since.where(isKind(trace.End)).last()
	if end == nil || end.Reconcile.Err != nil {
		return nil
	}
	lead := fmt.Sprintf("The operator last set that field by the %s. After %s", act(own), news(edit.Changes[0]))
	write := since.where(func(e *trace.Entry) bool { return isWrite(e) && e.Object == d.Object && e.Subresource == "" })
	if write.has(isFailure) {
		return nil
	}
	if seen := cmp.Or(write.where(succeeded).first(), write.first(), since.where(reads(d.Object)).where(isFresh).first()); seen != nil {
		did := "made the " + act(seen)
		if isTaken(seen) {
			did = "was refused the " + act(seen) + " with AlreadyExists"
		}
		return &found{lines: append(linesOf(seen), linesOf(own)...), evidence: entries{seen}, text: fmt.Sprintf(
			"%s, %s %s, and left the field as it was.", lead, seen.Reconcile, did)}
	}
	last := since.in(end.Reconcile).where(isRead).last()
	if last == nil || since.has(reads(d.Object)) {
		return nil
	}
	return &found{lines: linesOfBoth(own, last), evidence: entries{last}, text: fmt.Sprintf(
		"%s, no reconcile looked at %s. The last one read nothing after the %s.", lead, d.Object, act(last))}
}

func isFresh(e *trace.Entry) bool { return len(e.Behind) == 0 }
