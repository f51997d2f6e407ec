package builtin

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// podFrom returns a new Pod for a template, with a generated name.
func podFrom(o owner, template *corev1.PodTemplateSpec) *corev1.Pod {
	template = template.DeepCopy()
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       o.obj.GetNamespace(),
			GenerateName:    o.obj.GetName() + "-",
			Labels:          template.Labels,
			Annotations:     template.Annotations,
			Finalizers:      template.Finalizers,
			OwnerReferences: []metav1.OwnerReference{o.reference()},
		},
		Spec: template.Spec,
	}
}

func (a *Actor) createPod(pod *corev1.Pod) error {
	_, err := create(a, a.kinds.pod, pod)
	return unlessNamespaceEnds(err)
}

func (a *Actor) deletePod(pod *corev1.Pod) error {
	return a.delete(a.kinds.pod, pod, metav1.DeleteOptions{})
}

func (a *Actor) deletePods(pods []*corev1.Pod) error {
	for _, pod := range pods {
		if err := a.deletePod(pod); err != nil {
			return err
		}
	}
	return nil
}

// isBinding says whether a change only gave a Pod its node, which the workload controllers need not hear of.
func isBinding(change *apiserver.Change) bool {
	old, ok := change.Old.(*corev1.Pod)
	return ok && old.Spec.NodeName == "" && change.New.(*corev1.Pod).Spec.NodeName != ""
}

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func isActive(pod *corev1.Pod) bool { return !hasEnded(pod) && !isTerminating(pod) }

// isPlaced says whether a Pod takes up room on a node, as one that is terminating still does.
func isPlaced(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" && !hasEnded(pod) }

// runningContainers returns a Pod's containers and its sidecars.
func runningContainers(pod *corev1.Pod) []corev1.Container {
	return slices.Concat(pod.Spec.Containers, filter(pod.Spec.InitContainers, func(c corev1.Container) bool {
		return ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
	}))
}

func podCondition(status *corev1.PodStatus, t corev1.PodConditionType) *corev1.PodCondition {
	for i := range status.Conditions {
		if status.Conditions[i].Type == t {
			return &status.Conditions[i]
		}
	}
	return nil
}

// setPodCondition keeps the time of the last transition unless the status changes.
func setPodCondition(status *corev1.PodStatus, condition corev1.PodCondition) {
	condition.LastTransitionTime = now()
	old := podCondition(status, condition.Type)
	if old == nil {
		status.Conditions = append(status.Conditions, condition)
		return
	}
	if old.Status == condition.Status {
		condition.LastTransitionTime = old.LastTransitionTime
	}
	*old = condition
}

func conditionStatus(holds bool) corev1.ConditionStatus {
	if holds {
		return corev1.ConditionTrue
	}
	return corev1.ConditionFalse
}

// isAvailable says whether a Pod has been ready for long enough. If it only needs time, k is synced then.
func (a *Actor) isAvailable(k key, pod *corev1.Pod, minReadySeconds int32) bool {
	if !kinds.IsPodReady(pod) {
		return false
	}
	since := podCondition(&pod.Status, corev1.PodReady).LastTransitionTime
	return minReadySeconds == 0 || !since.IsZero() && a.elapsed(k, since.Time, seconds(minReadySeconds))
}

// seconds saturates, since the API takes spans that a Duration cannot hold.
func seconds[N int32 | int64](n N) time.Duration {
	const century = 100 * 365 * 24 * 60 * 60
	return time.Duration(min(int64(n), century)) * time.Second
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func count[T any](items []T, match func(T) bool) (n int32) {
	for _, item := range items {
		if match(item) {
			n++
		}
	}
	return n
}

func restarts(pod *corev1.Pod) (n int32) {
	for _, container := range pod.Status.ContainerStatuses {
		n = max(n, container.RestartCount)
	}
	return n
}

// sortByExpendability puts first the Pods that a controller would rather lose: those that have come
// the least far, then the cheapest by their annotation, the most restarted, and the youngest.
func sortByExpendability(pods []*corev1.Pod) {
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int {
		return cmp.Or(
			cmp.Compare(progress(a), progress(b)),
			cmp.Compare(annotatedNumber(a, corev1.PodDeletionCost), annotatedNumber(b, corev1.PodDeletionCost)),
			cmp.Compare(restarts(b), restarts(a)),
			b.CreationTimestamp.Compare(a.CreationTimestamp.Time))
	})
}

func progress(pod *corev1.Pod) int {
	switch {
	case pod.Spec.NodeName == "":
		return 0
	case pod.Status.Phase != corev1.PodRunning:
		return 1
	case !kinds.IsPodReady(pod):
		return 2
	}
	return 3
}

// claimNames returns the names of the claims that a Pod's volumes name.
func claimNames(pod *corev1.Pod) []string {
	var names []string
	for i := range pod.Spec.Volumes {
		if source := pod.Spec.Volumes[i].PersistentVolumeClaim; source != nil {
			names = append(names, source.ClaimName)
		}
	}
	return names
}
