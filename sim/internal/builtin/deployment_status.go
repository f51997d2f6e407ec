package builtin

import (
	"fmt"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"
)

const (
	reasonRolledOut = "NewReplicaSetAvailable"
	reasonTimedOut  = "ProgressDeadlineExceeded"
	reasonPaused    = "DeploymentPaused"
)

func (r *rollout) condition(t appsv1.DeploymentConditionType) *appsv1.DeploymentCondition {
	for i := range r.status.Conditions {
		if r.status.Conditions[i].Type == t {
			return &r.status.Conditions[i]
		}
	}
	return nil
}

func (r *rollout) removeCondition(t appsv1.DeploymentConditionType) {
	r.status.Conditions = slices.DeleteFunc(r.status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Type == t })
}

// setCondition leaves alone a condition that already has this status and reason.
func (r *rollout) setCondition(t appsv1.DeploymentConditionType, status corev1.ConditionStatus, reason, message string) {
	condition := appsv1.DeploymentCondition{Type: t, Status: status, Reason: reason, Message: message, LastUpdateTime: now(), LastTransitionTime: now()}
	if old := r.condition(t); old != nil && old.Status == status {
		if old.Reason == reason {
			return
		}
		condition.LastTransitionTime = old.LastTransitionTime
	}
	r.removeCondition(t)
	r.status.Conditions = append(r.status.Conditions, condition)
}

func (r *rollout) hasDeadline() bool {
	return ptr.Deref(r.deployment.Spec.ProgressDeadlineSeconds, math.MaxInt32) != math.MaxInt32
}

func (r *rollout) setProgressing(status corev1.ConditionStatus, reason, message string) {
	if r.hasDeadline() {
		r.setCondition(appsv1.DeploymentProgressing, status, reason, message)
	}
}

func (r *rollout) progressReason() string {
	if condition := r.condition(appsv1.DeploymentProgressing); condition != nil {
		return condition.Reason
	}
	return ""
}

func (r *rollout) notePause() {
	switch reason := r.progressReason(); {
	case reason == reasonTimedOut:
	case r.deployment.Spec.Paused:
		r.setProgressing(corev1.ConditionUnknown, reasonPaused, "Deployment is paused")
	case reason == reasonPaused:
		r.setProgressing(corev1.ConditionUnknown, "DeploymentResumed", "Deployment is resumed")
	}
}

func (r *rollout) countReplicas() {
	all, s := r.all(), &r.status
	s.ObservedGeneration = r.deployment.Generation
	s.Replicas, s.ReadyReplicas, s.AvailableReplicas = sum(all, actualReplicas), sum(all, readyReplicas), sum(all, availableReplicas)
	s.UpdatedReplicas = s.Replicas - sum(r.old, actualReplicas)
	s.UnavailableReplicas = max(0, sum(all, wantedReplicas)-s.AvailableReplicas)
	if s.AvailableReplicas >= r.floor() {
		r.setCondition(appsv1.DeploymentAvailable, corev1.ConditionTrue, "MinimumReplicasAvailable", "Deployment has minimum availability.")
	} else {
		r.setCondition(appsv1.DeploymentAvailable, corev1.ConditionFalse, "MinimumReplicasUnavailable", "Deployment does not have minimum availability.")
	}
}

func (r *rollout) isComplete() bool {
	return r.status.UpdatedReplicas == r.desired() && r.status.Replicas == r.desired() && r.status.AvailableReplicas == r.desired()
}

func (r *rollout) hasProgressed() bool {
	before, after := &r.deployment.Status, &r.status
	return after.UpdatedReplicas > before.UpdatedReplicas || after.ReadyReplicas > before.ReadyReplicas ||
		after.AvailableReplicas > before.AvailableReplicas ||
		after.Replicas-after.UpdatedReplicas < before.Replicas-before.UpdatedReplicas
}

// noteProgress keeps the Progressing condition. A finished rollout stays finished when it is resized or loses Pods.
func (r *rollout) noteProgress() {
	r.noteReplicaFailure()
	subject := fmt.Sprintf("Deployment %q", r.deployment.Name)
	if r.current != nil {
		subject = fmt.Sprintf("ReplicaSet %q", r.current.Name)
	}
	switch {
	case !r.hasDeadline():
		r.removeCondition(appsv1.DeploymentProgressing)
	case r.progressReason() == reasonRolledOut && r.status.Replicas == r.status.UpdatedReplicas:
	case r.isComplete():
		r.setProgressing(corev1.ConditionTrue, reasonRolledOut, subject+" has successfully progressed.")
	case r.hasProgressed():
		r.setProgressing(corev1.ConditionTrue, "ReplicaSetUpdated", "")
		condition := r.condition(appsv1.DeploymentProgressing)
		condition.Message, condition.LastUpdateTime = subject+" is progressing.", now()
	}
	if r.isOverdue() {
		r.setProgressing(corev1.ConditionFalse, reasonTimedOut, subject+" has timed out progressing.")
	}
}

func (r *rollout) isOverdue() bool {
	condition := r.condition(appsv1.DeploymentProgressing)
	return condition != nil && condition.Reason != reasonRolledOut && condition.Reason != reasonTimedOut &&
		r.elapsed(r.key, condition.LastUpdateTime.Time, seconds(*r.deployment.Spec.ProgressDeadlineSeconds))
}

func (r *rollout) noteReplicaFailure() {
	for _, set := range slices.Backward(r.all()) {
		if i := slices.IndexFunc(set.Status.Conditions, isReplicaFailure); i >= 0 {
			failure := set.Status.Conditions[i]
			r.setCondition(appsv1.DeploymentReplicaFailure, failure.Status, failure.Reason, failure.Message)
			return
		}
	}
	r.removeCondition(appsv1.DeploymentReplicaFailure)
}

// publish writes the revision annotation along with the status, as the real controller does, so
// that the generation stays.
func (r *rollout) publish() error {
	revision := r.deployment.Annotations[revisionAnnotation]
	if r.current != nil {
		revision = r.current.Annotations[revisionAnnotation]
	}
	if revision == r.deployment.Annotations[revisionAnnotation] && equality.Semantic.DeepEqual(&r.status, &r.deployment.Status) {
		return nil
	}
	_, err := replaceStatus(r.Actor, r.key.resource, r.deployment, func(d *appsv1.Deployment) {
		if d.Status = r.status; revision != "" {
			d.Annotations = withEntry(d.Annotations, revisionAnnotation, revision)
		}
	})
	return err
}
