package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// InUse asks about an operator that changes or deletes what a Pod uses, and leaves the
// Pod running. A program may reload its files, so this is always a question.
const InUse Name = "in-use"

// replacedWithin is how soon after a deletion a Pod has to go, for the two to count as one act.
const replacedWithin = 30 * time.Second

var inUse = &Check{Name: InUse, OptIn: true, Judge: func(o *Outcome, lab Lab) (failures []*Failure) {
	if o = faultless(o, lab); !o.Passed() {
		return nil
	}
	for _, r := range o.Interim() {
		if len(underPods(o, r)) > 0 {
			if cut := lab.Recall(o.Plan.UpTo(r.Step)); cut.Passed() {
				failures = append(failures, underPods(cut, *cut.End)...)
			}
		}
	}
	return append(failures, underPods(o, *o.End)...)
}}

// underPods returns, for each kind, the first thing that an operator has done under a Pod by a rest.
func underPods(o *Outcome, r Rest) (failures []*Failure) {
	history := o.History[:r.Changes]
	for _, pod := range livesIn(history) {
		for _, changes := range pod.changesUnder(history) {
			f := underPod(pod, changes)
			if f != nil && !slices.ContainsFunc(failures, func(other *Failure) bool { return other.Cause == f.Cause }) {
				f.Check, f.Object, f.Run, f.Entries, f.Question, f.Compared = InUse, changes[0].Object, o, r.Entries, true, true
				failures = append(failures, f)
			}
		}
	}
	return failures
}

// changesUnder returns, for each object that a Pod uses, what the operators have done to it since the Pod was made.
func (l *life) changesUnder(history []*trace.Change) (all [][]*trace.Change) {
	for _, c := range history {
		if c.Version < l.born.Version || c.Old == nil || c.By.Role != trace.ByOperator || !l.uses(c.Object) {
			continue
		}
		if i := slices.IndexFunc(all, func(changes []*trace.Change) bool { return changes[0].Object == c.Object }); i >= 0 {
			all[i] = append(all[i], c)
		} else {
			all = append(all, []*trace.Change{c})
		}
	}
	return all
}

// underPod judges the changes of one object that a Pod uses.
func underPod(pod *life, changes []*trace.Change) *Failure {
	if i := slices.IndexFunc(changes, startsDeletion); i >= 0 {
		c := changes[i]
		if !pod.running() && (pod.doomed == nil || pod.doomed.At < c.At+replacedWithin) {
			return nil
		}
		return &Failure{Cause: c.Object.Kind + " deleted", Message: fmt.Sprintf("%s deleted %s, while %s went on using it", c.By.Name, c.Object, pod.born.Object)}
	}
	c, stale := changes[0], pod.oldData(changes)
	if len(stale) == 0 {
		return nil
	}
	return &Failure{
		Cause: c.Object.Kind + " changed", Field: "data", Diff: state.RenderSides("as the Pod started with it", "found at rest", stale),
		Message: fmt.Sprintf("%s changed the data of %s, and %s, which started with the old data, was not replaced", c.By.Name, c.Object, pod.born.Object),
	}
}

// oldData returns how the data that a running Pod started with differs from that after the changes of one object.
func (l *life) oldData(changes []*trace.Change) []state.Difference {
	if !l.running() || !slices.ContainsFunc(changes, prompted) {
		return nil // What a timer renews, such as a certificate, is meant to be reloaded.
	}
	return dataChanges(changes[0], changes[len(changes)-1].New)
}

// dataChanges returns how an object's data now differs from that before a change. Nothing differs in one that is gone.
func dataChanges(c *trace.Change, now kinds.Object) []state.Difference {
	if now == nil {
		return nil
	}
	return slices.DeleteFunc(state.Diff(c.Object, state.Content(c.Old), state.Content(now)), func(d state.Difference) bool {
		return !state.Within(d.Path, "data") && !state.Within(d.Path, "binaryData")
	})
}
