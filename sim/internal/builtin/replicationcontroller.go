package builtin

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// replicationControllers treats each ReplicationController as the ReplicaSet that it amounts to.
type replicationControllers struct {
	replicaSets
	resource *apiserver.Resource
}

func newReplicationControllers(a *Actor) controller {
	return replicationControllers{replicaSets{a}, findResource(a.set.server, "", "ReplicationController")}
}

func (c replicationControllers) observe(change *apiserver.Change) {
	switch {
	case change.Resource == c.resource:
		c.enqueueChanged(change)
	case change.Resource == c.kinds.pod && !isBinding(change):
		c.enqueueOwners(change, c.resource)
	}
}

func (c replicationControllers) sync(k key) error {
	rc, ok := get[*corev1.ReplicationController](c.cache, k)
	if !ok {
		return nil
	}
	return c.replicate(owner{k.resource, rc}, asReplicaSet(rc), func(status *appsv1.ReplicaSetStatus) error {
		_, err := replaceStatus(c.Actor, k.resource, rc, func(rc *corev1.ReplicationController) { rc.Status = asControllerStatus(status) })
		return err
	})
}

func asReplicaSet(rc *corev1.ReplicationController) *appsv1.ReplicaSet {
	s := &rc.Status
	set := &appsv1.ReplicaSet{
		ObjectMeta: rc.ObjectMeta,
		Spec:       appsv1.ReplicaSetSpec{Replicas: rc.Spec.Replicas, MinReadySeconds: rc.Spec.MinReadySeconds, Template: *rc.Spec.Template},
		Status: appsv1.ReplicaSetStatus{
			ObservedGeneration: s.ObservedGeneration, Replicas: s.Replicas, FullyLabeledReplicas: s.FullyLabeledReplicas,
			ReadyReplicas: s.ReadyReplicas, AvailableReplicas: s.AvailableReplicas,
		},
	}
	for _, c := range s.Conditions {
		set.Status.Conditions = append(set.Status.Conditions, appsv1.ReplicaSetCondition{
			Type: appsv1.ReplicaSetConditionType(c.Type), Status: c.Status, LastTransitionTime: c.LastTransitionTime, Reason: c.Reason, Message: c.Message,
		})
	}
	return set
}

func asControllerStatus(s *appsv1.ReplicaSetStatus) corev1.ReplicationControllerStatus {
	status := corev1.ReplicationControllerStatus{
		ObservedGeneration: s.ObservedGeneration, Replicas: s.Replicas, FullyLabeledReplicas: s.FullyLabeledReplicas,
		ReadyReplicas: s.ReadyReplicas, AvailableReplicas: s.AvailableReplicas,
	}
	for _, c := range s.Conditions {
		status.Conditions = append(status.Conditions, corev1.ReplicationControllerCondition{
			Type: corev1.ReplicationControllerConditionType(c.Type), Status: c.Status, LastTransitionTime: c.LastTransitionTime, Reason: c.Reason, Message: c.Message,
		})
	}
	return status
}
