package cause

import (
	"fmt"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// ownEvent finds a write that differs in every pass, and so wakes its own controller.
func ownEvent(q *inquiry) *found {
	writes := q.loopingWrites()
	if writes == nil {
		return nil
	}
	last := writes.last()
	field := sharedField(writes[0].Changes[0], last.Changes[0])
	for i, write := range writes[1:] {
		if field == "" || at(write) != at(last) || !q.wakes(writes[i], write) {
			return nil
		}
	}
	text := fmt.Sprintf("The %s gives %s a new value in every pass, and the event of that write starts the next pass.", act(last), field)
	if writes[1].At-writes[0].At >= time.Second {
		text += " Here a pass takes over a second, as it can on a busy cluster. Times are stored in whole seconds, so a faster one would hide this."
	}
	return &found{lines: linesOf(last), text: text}
}

// setAndSetBack finds a field that every pass sets and then sets back, as one does that reports its own progress.
func setAndSetBack(q *inquiry) *found {
	writes := q.loopingWrites()
	if writes == nil {
		return nil
	}
	// The check may have cut the last pass short.
	all := entries(q.Trace).changing(isOf(q.Object)).where(isWrite)
	pass := all.in(writes[0].Reconcile)
	if len(pass) < 2 || pass.last() == all.last() || !q.wakes(pass[0], all.after(pass.last()).first()) {
		return nil
	}
	for i, set := range pass {
		for _, back := range pass[i+1:] {
			field := sharedField(set.Changes[0], back.Changes[0])
			left := state.Changed(&trace.Change{Object: q.Object, Old: set.Changes[0].Old, New: back.Changes[0].New})
			if field != "" && !slices.ContainsFunc(left, func(d state.Difference) bool { return state.Within(d.Path, field) }) {
				return &found{lines: linesOfBoth(set, back), text: fmt.Sprintf(
					"In every pass the %s sets %s, and the %s sets it back. The events of those writes start the next pass.", act(set), field, act(back))}
			}
		}
	}
	return nil
}

// wakes reports whether the reconcile of a write was started by an event of the looping object, since an earlier write.
func (q *inquiry) wakes(earlier, write *trace.Entry) bool {
	r, between := write.Reconcile, entries(q.Trace).before(write).after(earlier)
	return r != nil && !r.Paced && r != earlier.Reconcile && !between.has(isKind(trace.Filter)) && between.has(func(e *trace.Entry) bool {
		return e.Kind == trace.Notification && e.Object == q.Object && e.Text == r.Controller
	})
}
