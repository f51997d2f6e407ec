package check

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// UnfinishedRollout fails when an operator that replaces the Pods of a workload by itself leaves
// some with an old template, as it does in no undisturbed run. End states do not show that.
// Old data is only a question, since a program may reload its files.
const UnfinishedRollout Name = "unfinished-rollout"

var unfinishedRollout = &Check{Name: UnfinishedRollout, OptIn: true, AtEnd: noteOutdated, Judge: func(o *Outcome, lab Lab) (failures []*Failure) {
	for _, ref := range o.Outdated {
		base := lab.Baseline(o.Plan)
		if base.Yardstick != nil && slices.ContainsFunc(base.Runs, (*Outcome).replacesPods) &&
			!slices.ContainsFunc(base.Runs, func(usual *Outcome) bool { return slices.Contains(usual.Outdated, ref) }) {
			old := "%s ends with Pods of an old template"
			if holdsData(ref) {
				old = "a Pod goes on with the old data of %s"
			}
			failures = append(failures, &Failure{
				Check: UnfinishedRollout, Cause: ref.Kind, Object: ref, Entries: o.End.Entries, Compared: true, MayHeal: true, Question: holdsData(ref),
				Message: fmt.Sprintf(old, ref) + ", though the operator replaces all such Pods in every undisturbed run",
			})
		}
	}
	return failures
}}

func noteOutdated(v *View) []*Failure {
	for _, r := range v.Ledger.Live(awaitsDeletions) {
		v.Outcome.Outdated = append(v.Outcome.Outdated, r.Ref)
	}
	// Each Pod is held against these alone, since every run of a hunt comes here.
	edits := slices.DeleteFunc(slices.Clone(v.Ledger.History), func(c *trace.Change) bool { return c.Old == nil || !holdsData(c.Object) })
	if len(edits) == 0 {
		return nil
	}
	for _, pod := range livesIn(v.Ledger.History) {
		for _, changes := range pod.changesUnder(edits) {
			if len(pod.oldData(changes)) > 0 {
				v.Outcome.Outdated = append(v.Outcome.Outdated, changes[0].Object)
			}
		}
	}
	return nil
}

// awaitsDeletions reports whether a workload has old Pods, which it leaves to others to delete.
func awaitsDeletions(r *state.Record) bool {
	switch w := r.Object.(type) {
	case *appsv1.StatefulSet:
		return w.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType && w.Status.UpdatedReplicas < min(w.Status.Replicas, ptr.Deref(w.Spec.Replicas, 1))
	case *appsv1.DaemonSet:
		return w.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType && w.Status.UpdatedNumberScheduled < w.Status.CurrentNumberScheduled
	}
	return false
}

func (o *Outcome) replacesPods() bool {
	return slices.ContainsFunc(o.Deletes, func(d Delete) bool { return d.ByOperator && d.OwnerAlive && d.Object.Kind == "Pod" })
}
