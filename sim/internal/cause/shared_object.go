package cause

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// sharedObject finds an object that was made for one resource, and then changed, wanted or deleted for another.
func sharedObject(q *inquiry) *found {
	var write *trace.Entry
	switch q.Check {
	case "interference":
		write = q.run.changing(decides(q.Difference)).last()
	case "needless-delete":
		write = q.run.where(q.isDelete).changing(isOf(q.Object)).last()
	}
	if write == nil {
		return nil
	}
	made := q.run.before(write).changing(makes(q.Object)).last()
	if write.Verb == "create" {
		made, write = write, q.run.after(write).where(isTaken).where(func(e *trace.Entry) bool { return e.Object == q.Object && isForAnother(write, e) }).first()
	}
	if made == nil || write == nil || !isForAnother(made, write) {
		return nil
	}
	return &found{lines: append(linesOf(write), linesOf(made)...), evidence: entries{made, write}, text: fmt.Sprintf(
		"The %s was made for %s, but that object had been created%s for %s.", act(write), write.Reconcile.Key, at(made), made.Reconcile.Key)}
}

// isForAnother reports whether one controller made two requests in its work on different resources.
func isForAnother(a, b *trace.Entry) bool {
	return a.Reconcile != nil && b.Reconcile != nil && a.Reconcile.Controller == b.Reconcile.Controller && a.Reconcile.Key != b.Reconcile.Key
}
