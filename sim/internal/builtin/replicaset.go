package builtin

import (
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// burst is the most Pods that one sync creates or deletes, as in the real controllers.
const burst = 500

// replicaSets keeps the number of each ReplicaSet's active Pods at its replicas.
type replicaSets struct{ *Actor }

func newReplicaSets(a *Actor) controller { return replicaSets{a} }

func (c replicaSets) observe(change *apiserver.Change) {
	switch {
	case change.Resource == c.kinds.replicaSet:
		c.enqueueChanged(change)
	case change.Resource == c.kinds.pod && !isBinding(change):
		c.enqueueOwners(change, c.kinds.replicaSet)
	}
}

func (c replicaSets) sync(k key) error {
	set, ok := get[*appsv1.ReplicaSet](c.cache, k)
	if !ok {
		return nil
	}
	return c.replicate(owner{k.resource, set}, set, func(status *appsv1.ReplicaSetStatus) error {
		_, err := replaceStatus(c.Actor, k.resource, set, func(s *appsv1.ReplicaSet) { s.Status = *status })
		return err
	})
}

// replicate keeps the Pods of an owner, whose spec and status are given as those of a ReplicaSet.
func (c replicaSets) replicate(o owner, set *appsv1.ReplicaSet, publish func(*appsv1.ReplicaSetStatus) error) error {
	pods, err := claimAmong(c.Actor, o, c.kinds.pod, filter(objectsOf[*corev1.Pod](c.claimable(o, c.kinds.pod)), isActive), nil)
	if err != nil {
		return err
	}
	surplus := len(pods) - int(*set.Spec.Replicas)
	var scaleErr error
	if surplus != 0 && !isTerminating(o.obj) {
		var wrote bool
		if wrote, scaleErr = c.scale(o, set, pods, surplus); wrote && scaleErr == nil {
			return nil // the Pods' changes bring the key back, and one status then tells of all
		}
	}
	status := c.status(o.key(), set, pods)
	status.Conditions = replicaFailure(set.Status.Conditions, surplus, scaleErr)
	if !equality.Semantic.DeepEqual(&status, &set.Status) {
		err = publish(status.DeepCopy())
	}
	return errors.Join(scaleErr, err)
}

func (c replicaSets) scale(o owner, set *appsv1.ReplicaSet, pods []*corev1.Pod, surplus int) (wrote bool, err error) {
	if surplus > 0 {
		sortByExpendability(pods)
		return true, c.deletePods(pods[:min(surplus, burst)])
	}
	for i := range min(-surplus, burst) {
		if _, err := create(c.Actor, c.kinds.pod, podFrom(o, &set.Spec.Template)); err != nil {
			return i > 0, unlessNamespaceEnds(err)
		}
	}
	return true, nil
}

func (c replicaSets) status(k key, set *appsv1.ReplicaSet, pods []*corev1.Pod) appsv1.ReplicaSetStatus {
	return appsv1.ReplicaSetStatus{
		ObservedGeneration:   set.Generation,
		Replicas:             int32(len(pods)),
		FullyLabeledReplicas: count(pods, func(pod *corev1.Pod) bool { return hasLabels(pod.Labels, set.Spec.Template.Labels) }),
		ReadyReplicas:        count(pods, kinds.IsPodReady),
		AvailableReplicas:    count(pods, func(pod *corev1.Pod) bool { return c.isAvailable(k, pod, set.Spec.MinReadySeconds) }),
	}
}

func isReplicaFailure(condition appsv1.ReplicaSetCondition) bool {
	return condition.Type == appsv1.ReplicaSetReplicaFailure
}

// replicaFailure returns conditions that tell of the first refusal for as long as refusals go on.
func replicaFailure(conditions []appsv1.ReplicaSetCondition, surplus int, err error) []appsv1.ReplicaSetCondition {
	switch {
	case err == nil:
		return slices.DeleteFunc(slices.Clone(conditions), isReplicaFailure)
	case slices.ContainsFunc(conditions, isReplicaFailure):
		return conditions
	}
	reason := "FailedCreate"
	if surplus > 0 {
		reason = "FailedDelete"
	}
	return append(slices.Clone(conditions), appsv1.ReplicaSetCondition{
		Type: appsv1.ReplicaSetReplicaFailure, Status: corev1.ConditionTrue, LastTransitionTime: now(), Reason: reason, Message: err.Error(),
	})
}
