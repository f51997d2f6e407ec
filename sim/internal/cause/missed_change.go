package cause

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A missedChange is a read in the last reconcile of a key, with changes that it did not see, and between which no other read missed one.
// A controller that applies its children without looking has only its write to stand for the read.
type missedChange struct {
	read, end *trace.Entry
	changes   []*trace.Change
	// known is when the caches had the last of them.
	known time.Duration
}

func (m missedChange) last() *trace.Change { return m.changes[len(m.changes)-1] }

func (m missedChange) use() string {
	if isWrite(m.read) {
		return "writes"
	}
	return "reads"
}

// blame returns the cause that a text states. It adds the other kinds that changed at the same moment, since the proof cannot tell those apart.
func (q *inquiry) blame(m missedChange, proof *Alternative, text string) *found {
	f := &found{proof: proof, text: text, lines: linesOf(m.read), evidence: append(q.run.changing(func(c *trace.Change) bool { return c == m.last() }), m.read)}
	named := map[string]bool{m.read.Object.Kind: true}
	for _, other := range q.missedBy(m.end) {
		kind := other.read.Object.Kind
		if !named[kind] && other.last().By.Reconcile != m.end.Reconcile && other.known > m.changes[0].At-moment && other.changes[0].At < m.known+moment {
			named[kind], f.lines = true, append(f.lines, linesOf(other.read)...)
			f.text += fmt.Sprintf(" It also %s each %s%s, and missed %s at the same moment.", other.use(), kind, at(other.read), news(other.last()))
		}
	}
	return f
}

// missedChanges returns those of the last reconciles.
func (q *inquiry) missedChanges() (all []missedChange) {
	for _, end := range q.lastEnds() {
		all = append(all, q.missedBy(end)...)
	}
	return all
}

// missedBy returns those of one reconcile, in the order in which they came.
func (q *inquiry) missedBy(end *trace.Entry) (joined []missedChange) {
	var each []missedChange
	pass, seen := q.run.in(end.Reconcile), map[*trace.Change]bool{}
	blind := pass.where(func(e *trace.Entry) bool { return isWrite(e) && e.Verb != "call" && e.Object.Kind == q.Object.Kind })
	for _, read := range append(pass.where(isRead), blind...) {
		for _, c := range slices.Concat(read.Behind, q.run.after(read).changes()) {
			if !seen[c] && covers(read.Object, c.Object) && (!isWrite(read) || c.By.Role == trace.ByUser || c.By.Role == trace.ByFault) {
				each, seen[c] = append(each, missedChange{read, end, []*trace.Change{c}, q.cachedAt(c)}), true
			}
		}
	}
	slices.SortStableFunc(each, func(a, b missedChange) int { return cmp.Compare(a.known, b.known) })
	for _, m := range each {
		if n := len(joined) - 1; n >= 0 && joined[n].read == m.read {
			joined[n].changes, joined[n].known = append(joined[n].changes, m.changes...), m.known
		} else {
			joined = append(joined, m)
		}
	}
	return joined
}

// cachedAt returns when the last of the informers of a change's kind had come as far as that change.
func (q *inquiry) cachedAt(c *trace.Change) time.Duration {
	known, told := c.At, map[[2]string]bool{}
	for _, e := range q.run {
		if informer := [2]string{e.Actor, e.Lane}; e.Kind == trace.Event && e.Object.Kind == c.Object.Kind && e.Version >= c.Version && !told[informer] {
			known, told[informer] = max(known, e.At), true
		}
	}
	return known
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
	proof := q.requeued(m.end, m.known+moment).as("if a reconcile follows that change")
	if early := m.changes[0].At - moment; proof == nil || early > m.end.At && !q.requeued(m.end, early).failed() {
		return nil
	}
	return proof
}
