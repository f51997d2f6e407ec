package check

import (
	"cmp"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Unrepaired asks about a child that stays as a stranger left it. Some operators
// mean to leave it so, so this is always a question.
const Unrepaired Name = "unrepaired"

var unrepaired = &Check{Name: Unrepaired, OptIn: true, AtEnd: func(v *View) (failures []*Failure) {
	for _, e := range v.Outcome.Intrusions {
		switch {
		case len(e.Changes) == 0 || userActedSince(v.Ledger, e.Changes[0]):
		case isFinishedJob(e.Changes[0].Old) || !startsDeletion(e.Changes[0]) && finishes(v.Ledger.History, e.Object): // Its work is over, and to repair it would be to do that again.
		case e.Intrusion == trace.Tampering:
			failures = appendOne(failures, leftAsItWas(v, e.Changes[0]))
		case e.Intrusion == trace.Mishap && e.Object.Kind == "Pod":
			failures = appendOne(failures, leftFailed(v, e.Changes[0]))
		}
	}
	return failures
}}

// userActedSince reports whether what the child should be may have changed.
func userActedSince(ledger *state.Ledger, c *trace.Change) bool {
	return slices.ContainsFunc(ledger.Since(c.Version), func(later *trace.Change) bool { return later.By.Role == trace.ByUser })
}

func leftAsItWas(v *View, c *trace.Change) *Failure {
	f := &Failure{Check: Unrepaired, Object: c.Object, Question: true, Entries: v.Outcome.End.Entries}
	if startsDeletion(c) {
		if slices.ContainsFunc(v.Ledger.Since(c.Version), func(later *trace.Change) bool { return replaces(later, c) }) {
			return cmp.Or(outlived(v, c), keptByAPod(v, c))
		}
		if v.Ledger.ByUID(c.Old.GetUID()) != nil {
			return nil // It is held back, as a claim is while a Pod uses it, so nobody can make it again.
		}
		f.Cause, f.Message = c.Object.Kind+" deleted", fmt.Sprintf("someone deleted %s, and nothing made it again", c.Object)
		return cmp.Or(takenForDone(v, c), f)
	}
	now := v.Ledger.Get(c.Object).Object
	if now == nil || c.New == nil {
		return nil
	}
	since := state.Diff(c.Object, state.Content(c.New), state.Content(now))
	left := slices.DeleteFunc(state.Changed(c), func(d state.Difference) bool {
		return isGrownClaim(d) || slices.ContainsFunc(since, func(later state.Difference) bool { return state.Within(d.Path, later.Path) })
	})
	if left = v.Rules.sift(Unrepaired, left); len(left) == 0 {
		return nil
	}
	f.Cause, f.Field, f.Diff = c.Object.Kind+" "+left[0].Path, left[0].Path, state.RenderSides("expected, as the operator had it", "found at rest", left)
	f.Difference, f.Message = left[0], fmt.Sprintf("someone edited %s of %s, and it stays so", f.Field, c.Object)
	return f
}

// keptByAPod finds a Pod that goes on with the data of a deleted Secret or ConfigMap, though the operator has made that again with other data.
func keptByAPod(v *View, deletion *trace.Change) *Failure {
	if !holdsData(deletion.Object) || len(dataChanges(deletion, v.Ledger.Get(deletion.Object).Object)) == 0 {
		return nil
	}
	for _, pod := range livesIn(v.Ledger.History) {
		if pod.running() && !pod.gone && pod.born.Version < deletion.Version && pod.uses(deletion.Object) {
			return &Failure{
				Check: Unrepaired, Cause: deletion.Object.Kind + " made anew", Object: deletion.Object, Question: true, Entries: v.Outcome.End.Entries,
				Message: fmt.Sprintf("someone deleted %s, which now has other data, but %s started with the old data and was not replaced", deletion.Object, pod.born.Object),
			}
		}
	}
	return nil
}

// takenForDone finds an owner that reports success because its unfinished Job is gone.
func takenForDone(v *View, deletion *trace.Change) *Failure {
	owner := v.Ledger.ByUID(types.UID(controllerOf(deletion.Old)))
	if deletion.Object.Kind != "Job" || owner == nil || statusOf(owner.Object).succeeded() == "" ||
		slices.ContainsFunc(v.Ledger.History, func(c *trace.Change) bool { return isJobWith(batchv1.JobComplete, c.New) }) {
		return nil
	}
	return &Failure{
		Check: Unrepaired, Cause: "Job taken for done", Object: owner.Ref, Question: true, Entries: v.Outcome.End.Entries,
		Message: fmt.Sprintf("someone deleted %s before it had finished, and %s then says %s", deletion.Object, owner.Ref, statusOf(owner.Object).succeeded()),
	}
}

// leftFailed judges the eviction of a Pod that the operator made itself, and that nobody else would replace.
func leftFailed(v *View, c *trace.Change) *Failure {
	r := v.Ledger.Get(c.Object)
	if r.Creator != trace.ByOperator || r.Object == nil || slices.ContainsFunc(v.Ledger.Since(c.Version), func(later *trace.Change) bool { return replaces(later, c) }) {
		return nil
	}
	if owner := v.Ledger.ByUID(types.UID(controllerOf(r.Object))); owner != nil && statusOf(owner.Object).says("Failed") != "" {
		return nil // The work runs once, and its owner tells how it has ended.
	}
	return &Failure{
		Check: Unrepaired, Cause: "Pod evicted", Object: c.Object, Question: true, Entries: v.Outcome.End.Entries,
		Message: fmt.Sprintf("the kubelet evicted %s, which stays as Failed, and nothing took its place", c.Object),
	}
}

// replaces reports whether a change makes an object in place of a deleted one, perhaps under another name.
func replaces(later, deleted *trace.Change) bool {
	return later.Old == nil && later.By.Role == trace.ByOperator && later.Object.Kind == deleted.Object.Kind
}
