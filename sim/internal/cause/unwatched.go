package cause

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// unwatched finds a kind that a controller reads or keeps up, and has no handler for.
func unwatched(q *inquiry) *found {
	for _, m := range q.missedChanges() {
		if controller := m.end.Reconcile.Controller; !q.mayWatch(controller, m.read.Object.Kind) {
			if proof := q.woken(m); proof != nil {
				return &found{proof: proof, evidence: q.evidence(m), lines: linesOf(m.read), text: fmt.Sprintf("The controller %s %s each %s%s, and does not watch that kind. So %s did not wake it.",
					controller, m.use(), m.read.Object.Kind, at(m.read), news(m.last()))}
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

// A missedChange is a read in the last reconcile of a key, with the changes that it did not see.
// A controller that applies its children without looking has only its write to stand for the read.
type missedChange struct {
	read, end *trace.Entry
	changes   []*trace.Change
}

func (m missedChange) last() *trace.Change { return m.changes[len(m.changes)-1] }

func (m missedChange) use() string {
	if isWrite(m.read) {
		return "writes"
	}
	return "reads"
}

func (q *inquiry) evidence(m missedChange) entries {
	return append(q.run.changing(func(c *trace.Change) bool { return c == m.last() }), m.read)
}

// missedChanges returns one for each kind that one of the last reconciles read.
func (q *inquiry) missedChanges() []missedChange {
	var all []missedChange
	for _, end := range q.lastEnds() {
		seen := map[string]bool{}
		pass := q.run.in(end.Reconcile)
		blind := pass.where(func(e *trace.Entry) bool { return isWrite(e) && e.Verb != "call" && e.Object.Kind == q.Object.Kind })
		for _, read := range append(pass.where(isRead), blind...) {
			changes := slices.DeleteFunc(slices.Concat(read.Behind, q.run.after(read).changes()), func(c *trace.Change) bool {
				return !covers(read.Object, c.Object) || isWrite(read) && c.By.Role != trace.ByUser && c.By.Role != trace.ByFault
			})
			if len(changes) > 0 && !seen[read.Object.Kind] {
				all, seen[read.Object.Kind] = append(all, missedChange{read, end, changes}), true
			}
		}
	}
	return all
}

// lastEnds returns the ends of the reconciles after which a key had no other. If a
// probe brought work to light, only the keys that did this work count.
func (q *inquiry) lastEnds() entries {
	key := func(e *trace.Entry) [2]string { return [2]string{e.Reconcile.Controller, e.Reconcile.Key} }
	last, worked := map[[2]string]*trace.Entry{}, map[[2]string]bool{}
	for _, e := range q.run.where(isKind(trace.End)) {
		last[key(e)] = e
	}
	for _, e := range q.probes.where(isEffect) {
		if e.Reconcile != nil {
			worked[key(e)] = true
		}
	}
	return latest(q.run.where(func(e *trace.Entry) bool {
		return e.Kind == trace.End && last[key(e)] == e && (len(worked) == 0 || worked[key(e)])
	}))
}

// woken returns the run in which a reconcile follows the changes, if that passes and one just before them does not.
func (q *inquiry) woken(m missedChange) *Alternative {
	known := m.last().At
	for _, e := range q.run {
		if e.Kind == trace.Event && e.Object.Kind == m.read.Object.Kind {
			known = max(known, e.At)
		}
	}
	proof := q.requeued(m.end, known+moment).as("if a reconcile follows that change")
	if early := m.changes[0].At - moment; proof == nil || early > m.end.At && !q.requeued(m.end, early).failed() {
		return nil
	}
	return proof
}
