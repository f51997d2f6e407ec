package check

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// heldRollout is the cause of a Pod that its StatefulSet waits for, although the template has changed since.
const heldRollout = "rollout held"

// stuckPod finds a Pod that is not ready in the end, where a fresh install has none such.
// States leave out the Pods that the cluster's own controllers make, and the status of all.
func stuckPod(o *Outcome, lab Lab) *Failure {
	history := o.History[:o.End.Changes]
	lives := livesIn(history)
	i := slices.IndexFunc(lives, (*life).stuck)
	if i < 0 {
		return nil
	}
	if fresh := freshLike(o, *o.End, lab); fresh == nil || slices.ContainsFunc(livesIn(fresh.History[:fresh.End.Changes]), (*life).stuck) {
		return nil
	}
	pod := lives[i].born.Object
	f := &Failure{
		Check: History, Cause: "Pod not ready", Object: pod, Field: "status", Run: o, Entries: o.End.Entries, Question: true, Compared: true,
		Message: fmt.Sprintf("%s is not ready, though every Pod is in a fresh install of the same objects", pod),
	}
	if lives[i].isOfOldRevision(history) {
		f.Cause = heldRollout
		f.Message += "; its StatefulSet does not replace a Pod of an earlier template while that is not ready, so someone has to delete it"
	}
	return f
}

func (l *life) isOfOldRevision(history []*trace.Change) bool {
	for _, c := range slices.Backward(history) {
		if set, ok := c.New.(*appsv1.StatefulSet); ok && string(set.UID) == controllerOf(l) {
			return set.Spec.UpdateStrategy.Type == appsv1.RollingUpdateStatefulSetStrategyType && set.Status.UpdateRevision != l.Labels[appsv1.StatefulSetRevisionLabel]
		}
	}
	return false
}

// followsFromHeldRollout reports whether a difference is in a status, or is the claim of a Pod that has yet to be made.
func followsFromHeldRollout(d state.Difference) bool {
	return state.Within(d.Path, "status") || d.Object.Kind == claim && isWhole(d) && d.Is == nil
}
