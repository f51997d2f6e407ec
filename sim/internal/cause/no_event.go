package cause

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// noEvent finds the deletion of an object that a cache never held, since it came and went while the watch was down.
func noEvent(q *inquiry) *found {
	for _, m := range q.missedChanges() {
		gone := m.last()
		tells := func(e *trace.Entry) bool {
			return e.Kind == trace.Notification && e.Object == gone.Object && e.Text == m.end.Reconcile.Controller
		}
		if gone.New != nil || q.run.has(tells) {
			continue
		}
		if usual := q.keptUp(); usual == nil || !entries(usual.Trace).has(tells) {
			continue
		}
		if proof := q.woken(m); proof != nil {
			return q.blame(m, proof, fmt.Sprintf("%s was made and deleted before its informer had listed again, so no event ever told of it. %s %s it%s, and asks for no requeue.",
				gone.Object, m.end.Reconcile, m.use(), at(m.read)))
		}
	}
	return nil
}
