package cause

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// notQueued finds a change that a controller's handler was given, and for which it did not queue the key that had read the object.
func notQueued(q *inquiry) *found {
	for _, m := range q.missedChanges() {
		r, since := m.end.Reconcile, q.run.after(m.read)
		heard := func(kind trace.Kind) bool {
			return since.has(func(e *trace.Entry) bool {
				return e.Kind == kind && e.Object == m.last().Object && e.Text == r.Controller
			})
		}
		if !heard(trace.Notification) || heard(trace.Filter) {
			continue
		}
		if proof := q.woken(m); proof != nil {
			return q.blame(m, proof, fmt.Sprintf(
				"The controller %s watches each %s, but %s did not queue %s, whose reconcile %s it%s.",
				r.Controller, m.read.Object.Kind, news(m.last()), r.Key, m.use(), at(m.read)))
		}
	}
	return nil
}
