package cause

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// unwatched finds a kind that a controller reads or keeps up, and has no handler for.
func unwatched(q *inquiry) *found {
	for _, m := range q.missedChanges() {
		if controller := m.end.Reconcile.Controller; !q.mayWatch(controller, m.read.Object.Kind) {
			if proof := q.woken(m); proof != nil {
				return q.blame(m, proof, fmt.Sprintf("The controller %s %s each %s%s, and does not watch that kind. So %s did not wake it.",
					controller, m.use(), m.read.Object.Kind, at(m.read), news(m.last())))
			}
		}
	}
	return nil
}

// mayWatch is also true if the operator has a handler or an informer of which it is not known whom it wakes.
func (q *inquiry) mayWatch(controller, kind string) bool {
	controllers, hooked := map[string]bool{}, map[string]bool{}
	for _, e := range q.Trace {
		switch e.Kind {
		case trace.Start:
			controllers[e.Reconcile.Controller] = true
		case trace.Read, trace.Notification:
			hooked[e.Lane] = true
		default:
		}
	}
	return q.run.has(func(e *trace.Entry) bool {
		return e.Object.Kind == kind && (e.Kind == trace.Notification && (e.Text == controller || !controllers[e.Text]) || e.Kind == trace.Event && !hooked[e.Lane])
	})
}
