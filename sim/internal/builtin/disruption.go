package builtin

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// budgets says in each PodDisruptionBudget's status how many evictions it allows.
type budgets struct{ *Actor }

func newBudgets(a *Actor) controller { return budgets{a} }

func (c budgets) observe(change *apiserver.Change) {
	switch change.Resource {
	case c.kinds.budget:
		c.enqueueChanged(change)
	case c.kinds.pod:
		affected := c.cache.selecting(c.kinds.budget, change.New)
		if change.Type == watch.Modified {
			affected = append(affected, c.cache.selecting(c.kinds.budget, change.Old)...)
		}
		for _, e := range affected {
			c.enqueueAfter(e.key, crowdDelay)
		}
	}
}

func (c budgets) sync(k key) error {
	budget, ok := get[*policyv1.PodDisruptionBudget](c.cache, k)
	if !ok {
		return nil
	}
	status, err := c.status(budget)
	if err != nil {
		status = failedStatus(budget, err)
	}
	if equality.Semantic.DeepEqual(&status, &budget.Status) {
		return nil
	}
	_, err = replaceStatus(c.Actor, k.resource, budget, func(b *policyv1.PodDisruptionBudget) { b.Status = status })
	return err
}

// status has no disrupted Pods to remember, since an eviction deletes its Pod before the next sync.
func (c budgets) status(budget *policyv1.PodDisruptionBudget) (_ policyv1.PodDisruptionBudgetStatus, err error) {
	var pods []*corev1.Pod
	if budget.Spec.Selector != nil {
		pods = filter(list[*corev1.Pod](c.cache, c.cache.candidates(c.kinds.pod, budget)), func(pod *corev1.Pod) bool { return selects(budget, pod) })
	}
	status := policyv1.PodDisruptionBudgetStatus{
		ObservedGeneration: budget.Generation,
		CurrentHealthy:     count(pods, func(pod *corev1.Pod) bool { return kinds.IsPodReady(pod) && !isTerminating(pod) }),
		Conditions:         slices.Clone(budget.Status.Conditions),
	}
	switch spec := &budget.Spec; {
	case spec.MaxUnavailable != nil:
		status.ExpectedPods, err = c.expected(pods)
		status.DesiredHealthy = max(0, status.ExpectedPods-scaled(spec.MaxUnavailable, status.ExpectedPods, true))
	case spec.MinAvailable == nil:
	case spec.MinAvailable.Type == intstr.Int:
		status.ExpectedPods, status.DesiredHealthy = int32(len(pods)), spec.MinAvailable.IntVal
	default:
		status.ExpectedPods, err = c.expected(pods)
		status.DesiredHealthy = scaled(spec.MinAvailable, status.ExpectedPods, true)
	}
	allowed := metav1.Condition{
		Type: policyv1.DisruptionAllowedCondition, Status: metav1.ConditionFalse, Reason: policyv1.InsufficientPodsReason,
		ObservedGeneration: budget.Generation, LastTransitionTime: now(),
	}
	if status.ExpectedPods > 0 && status.CurrentHealthy > status.DesiredHealthy {
		status.DisruptionsAllowed = status.CurrentHealthy - status.DesiredHealthy
		allowed.Status, allowed.Reason = metav1.ConditionTrue, policyv1.SufficientPodsReason
	}
	meta.SetStatusCondition(&status.Conditions, allowed)
	return status, err
}

// failedStatus allows no eviction, and leaves the counts as they were.
func failedStatus(budget *policyv1.PodDisruptionBudget, why error) policyv1.PodDisruptionBudgetStatus {
	status := *budget.Status.DeepCopy()
	status.DisruptionsAllowed = 0
	meta.SetStatusCondition(&status.Conditions, metav1.Condition{
		Type: policyv1.DisruptionAllowedCondition, Status: metav1.ConditionFalse, Reason: policyv1.SyncFailedReason, Message: why.Error(),
		ObservedGeneration: status.ObservedGeneration, LastTransitionTime: now(),
	})
	return status
}

// expected sums the replicas of the Pods' workloads. Pods with no controller do not count.
func (c budgets) expected(pods []*corev1.Pod) (total int32, err error) {
	counted := map[types.UID]bool{}
	for _, pod := range pods {
		reference := metav1.GetControllerOfNoCopy(pod)
		if reference == nil || counted[reference.UID] {
			continue
		}
		workload, replicas, err := c.workloadOf(pod, reference)
		if err != nil {
			return 0, err
		}
		if !counted[workload] {
			total += replicas
		}
		counted[workload], counted[reference.UID] = true, true
	}
	return total, nil
}

// workloadOf fails unless the Pod's controller exists and has a scale.
func (c budgets) workloadOf(pod *corev1.Pod, reference *metav1.OwnerReference) (workload types.UID, replicas int32, err error) {
	if e := c.cache.controllerOf(pod, c.kinds.statefulSet); e != nil {
		return reference.UID, *e.obj.(*appsv1.StatefulSet).Spec.Replicas, nil
	}
	if set := c.cache.controllerOf(pod, c.kinds.replicaSet); set != nil {
		if e := c.cache.controllerOf(set.obj, c.kinds.deployment); e != nil {
			return e.obj.GetUID(), *e.obj.(*appsv1.Deployment).Spec.Replicas, nil
		}
		return reference.UID, wantedReplicas(set.obj.(*appsv1.ReplicaSet)), nil
	}
	target, err := c.readScale(pod.Namespace, reference.APIVersion, reference.Kind, reference.Name)
	switch {
	case err != nil:
		return "", 0, err
	case target == nil || target.scale.UID != reference.UID:
		return "", 0, fmt.Errorf("found no controllers for pod %q", pod.Name)
	}
	return reference.UID, target.scale.Spec.Replicas, nil
}
