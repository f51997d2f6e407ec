package check

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/state"
)

// UnfinishedRollout fails when an operator that replaces the Pods of a workload by itself leaves
// some with an old template, as it does in no undisturbed run. End states do not hold those Pods.
const UnfinishedRollout Name = "unfinished-rollout"

var unfinishedRollout = &Check{Name: UnfinishedRollout, OptIn: true, AtEnd: noteOutdated, Judge: func(o *Outcome, lab Lab) (failures []*Failure) {
	for _, ref := range o.Outdated {
		base := lab.Baseline(o.Plan)
		if base.Yardstick != nil && slices.ContainsFunc(base.Runs, (*Outcome).replacesPods) &&
			!slices.ContainsFunc(base.Runs, func(usual *Outcome) bool { return slices.Contains(usual.Outdated, ref) }) {
			failures = append(failures, &Failure{
				Check: UnfinishedRollout, Cause: ref.Kind, Object: ref, Entries: o.End.Entries, Compared: true, MayHeal: true,
				Message: fmt.Sprintf("%s ends with Pods of an old template, though the operator replaces them all in every undisturbed run", ref),
			})
		}
	}
	return failures
}}

func noteOutdated(v *View) []*Failure {
	for _, r := range v.Ledger.Live(awaitsDeletions) {
		v.Outcome.Outdated = append(v.Outcome.Outdated, r.Ref)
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
