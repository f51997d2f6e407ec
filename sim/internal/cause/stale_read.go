package cause

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// staleness are the departures that keep a cache behind.
var staleness = []schedule.Type{"lag", schedule.Delay, "watch-drop", "watch-expire", "stale-replica"}

func isStale(e *trace.Entry) bool { return e.Kind != trace.Fault && len(e.Behind) > 0 }

func (q *inquiry) keptUp() *Alternative {
	return q.without("if the caches keep up", func(d schedule.Departure) bool { return slices.Contains(staleness, d.Type) })
}

// namePrefix tells apart the creates of one reconcile whose names are generated.
func namePrefix(effect *trace.Entry) string {
	if len(effect.Changes) == 0 {
		return ""
	}
	return effect.Changes[0].Latest().GetGenerateName()
}

// staleRead finds a write that follows a stale read, and that is not made when the caches keep up.
func staleRead(q *inquiry) *found {
	if !q.run.has(isStale) {
		return nil
	}
	proof := q.keptUp()
	if proof == nil {
		return nil
	}
	surplus := q.run.where(isEffect).where(q.about).where(func(e *trace.Entry) bool {
		alike := func(other *trace.Entry) bool { return isEffect(other) && namePrefix(other) == namePrefix(e) }
		return len(q.run.before(e).like(e).where(alike)) >= len(entries(proof.Trace).like(e).where(alike))
	})
	for _, write := range surplus {
		// A call may be a mere lookup, and then leads to the one that does the harm.
		if write.Verb == "call" && surplus.after(write).in(write.Reconcile).first() != nil {
			continue
		}
		sameKind := func(c *trace.Change) bool { return c.Object.Kind == write.Object.Kind }
		stale := q.run.before(write).in(write.Reconcile).where(isKind(trace.Read)).where(isStale)
		if read := cmp.Or(stale.where(func(e *trace.Entry) bool { return sameKind(e.Behind[0]) }).last(), stale.first()); read != nil {
			return &found{proof: proof, lines: linesOfBoth(write, read), text: fmt.Sprintf(
				"The %s rests on the %s, from a cache that had not seen %s.", act(write), act(read), news(read.Behind[0]))}
		}
		// The reads of an informer that is not a manager's cannot be seen.
		if i := slices.IndexFunc(write.Behind, sameKind); i >= 0 {
			return &found{proof: proof, lines: linesOf(write), text: fmt.Sprintf(
				"The %s was sent while the operator's cache had not seen %s.", act(write), news(write.Behind[i]))}
		}
	}
	return nil
}
