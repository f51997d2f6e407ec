package cause

import (
	"fmt"
	"time"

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
		r, between := write.Reconcile, entries(q.Trace).before(write).after(writes[i])
		if field == "" || at(write) != at(last) || r == nil || r.Paced || r == writes[i].Reconcile || !between.has(func(e *trace.Entry) bool {
			return e.Kind == trace.Notification && e.Object == q.Object && e.Text == r.Controller
		}) || between.has(isKind(trace.Filter)) {
			return nil
		}
	}
	text := fmt.Sprintf("The %s gives %s a new value in every pass, and the event of that write starts the next pass.", act(last), field)
	if writes[1].At-writes[0].At >= time.Second {
		text += " Here a pass takes over a second, as it can on a busy cluster. Times are stored in whole seconds, so a faster one would hide this."
	}
	return &found{lines: linesOf(last), text: text}
}
