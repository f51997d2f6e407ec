package cause

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// leftOver returns the operator's create of an object that should be gone in the end, or nil.
func (q *inquiry) leftOver() *trace.Entry {
	if d := q.Difference; d.Path != "" || d.Was != nil || d.Is == nil {
		return nil
	}
	return q.run.changing(makes(q.Object)).where(isWrite).last()
}

func (q *inquiry) isDelete(e *trace.Entry) bool {
	return e.Kind == trace.Request && (e.Verb == "delete" || e.Verb == "deletecollection") && covers(e.Object, q.Object)
}

// madeAgain finds an object that the operator deleted, and then created once more with no word from the user between.
func madeAgain(q *inquiry) *found {
	made := q.leftOver()
	if made == nil {
		return nil
	}
	deleted := q.run.before(made).where(q.isDelete).changing(isOf(q.Object)).last()
	byUser := func(c *trace.Change) bool { return c.By.Role == trace.ByUser }
	if deleted == nil || q.run.before(made).after(deleted).changing(byUser).first() != nil {
		return nil
	}
	return &found{lines: append(linesOf(made), linesOf(deleted)...), evidence: entries{deleted, made}, text: fmt.Sprintf(
		"The %s made it again, after the operator had deleted it%s.", act(made), at(deleted))}
}

// madeAgainInTurn finds an object that the operator itself deletes and creates without end.
func madeAgainInTurn(q *inquiry) *found {
	if q.Check != "hot-loop" {
		return nil
	}
	lives := entries(q.Trace).changing(func(c *trace.Change) bool { return c.Object.Kind == q.Object.Kind && (c.Old == nil || c.New == nil) })
	lives = lives[max(0, len(lives)-2*rounds):]
	deleted := lives.changing(func(c *trace.Change) bool { return c.New == nil })
	made := lives.changing(func(c *trace.Change) bool { return c.Old == nil })
	if len(deleted) != rounds || len(made) != rounds || len(lives.where(isWrite)) != len(lives) {
		return nil
	}
	return &found{lines: linesOfBoth(deleted.last(), made.last()), text: fmt.Sprintf("The %s and the %s undo each other, again and again.", act(deleted.last()), act(made.last()))}
}

// notDeleted finds an object that neither the operator nor the garbage collector was ever to remove.
func notDeleted(q *inquiry) *found {
	made := q.leftOver()
	if made == nil || q.Check != "history" || q.run.after(made).has(q.isDelete) {
		return nil
	}
	var history []*trace.Change
	for _, c := range q.run[len(q.run.before(made)):].changes() {
		if c.Object == q.Object {
			history = append(history, c)
		}
	}
	first, last := history[0].New, history[len(history)-1].New
	if last == nil || last.GetDeletionTimestamp() != nil || !reflect.DeepEqual(state.OwnerOf(first), state.OwnerOf(last)) {
		return nil
	}
	owned := "gave it no owner"
	if owner := state.OwnerOf(last); owner != nil {
		owned = fmt.Sprintf("made it a child of %s %s", owner.Kind, owner.Name)
		if q.Object.Namespace == "" && slices.ContainsFunc(q.run.changes(), func(c *trace.Change) bool { return c.Latest().GetUID() == owner.UID && c.Object.Namespace != "" }) {
			owned += ". But the garbage collector never removes a cluster-scoped object whose owner is in a namespace"
		}
	}
	return &found{lines: linesOf(made), evidence: entries{made}, text: fmt.Sprintf("The %s %s, and the operator never asked to delete it.", act(made), owned)}
}

// deletedForGood finds an object that a fresh install has, and that the operator itself deleted.
func deletedForGood(q *inquiry) *found {
	if d := q.Difference; q.Check != "history" || d.Path != "" || d.Was == nil || d.Is != nil {
		return nil
	}
	deleted := q.run.where(q.isDelete).changing(isOf(q.Object)).last()
	if deleted == nil || q.run.after(deleted).changing(makes(q.Object)).first() != nil {
		return nil
	}
	text := fmt.Sprintf("The %s removed it, and nothing made it again.", act(deleted))
	if made := q.run.before(deleted).changing(makes(q.Object)).last(); made != nil && made.Kind == trace.Step {
		text = fmt.Sprintf("The %s removed it, though the user had made it.", act(deleted))
	}
	return &found{lines: linesOf(deleted), evidence: entries{deleted}, text: text}
}
