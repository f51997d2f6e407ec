package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// scheduler binds each Pod to a node that admits it, once its claims allow.
type scheduler struct {
	*Actor
	nodes []*corev1.Node // sorted by name; nil when out of date
}

func newScheduler(a *Actor) controller { return &scheduler{Actor: a} }

func (c *scheduler) observe(change *apiserver.Change) {
	switch change.Resource {
	case c.kinds.pod:
		if change.Type == watch.Deleted || awaitsNode(change.New.(*corev1.Pod)) {
			c.enqueueChanged(change)
		}
	case c.kinds.node:
		c.nodes = nil
		c.enqueueWaiting(onNode(""))
	case c.kinds.storageClass:
		c.enqueueWaiting(onNode(""))
	case c.kinds.claim:
		c.enqueueWaiting(usingClaim(change.New.GetNamespace(), change.New.GetName()))
	}
}

func (c *scheduler) enqueueWaiting(t term) {
	for _, pod := range filter(list[*corev1.Pod](c.cache, t), awaitsNode) {
		c.enqueue(keyOf(c.kinds.pod, pod))
	}
}

func awaitsNode(pod *corev1.Pod) bool {
	return pod.Spec.NodeName == "" && isActive(pod) && len(pod.Spec.SchedulingGates) == 0 && pod.Spec.SchedulerName == corev1.DefaultSchedulerName
}

func (c *scheduler) sync(k key) error {
	pod, ok := get[*corev1.Pod](c.cache, k)
	if !ok || !awaitsNode(pod) {
		return nil
	}
	if c.nodes == nil {
		c.nodes = list[*corev1.Node](c.cache, allOf(c.kinds.node))
	}
	delayed, obstacle := c.unboundClaims(pod)
	if obstacle != "" {
		return c.reportUnschedulable(pod, obstacle)
	}
	node := c.choose(pod)
	switch {
	case node == nil:
		return c.reportUnschedulable(pod, "no node matches the Pod's selector, affinity, tolerations and volumes")
	case len(delayed) > 0:
		return c.selectNodeFor(delayed, node.Name)
	}
	return c.set.server.Bind(c.writer, pod.Namespace, pod.Name, node.Name)
}

// choose depends on neither the other Pods nor generated names, so every order of moves gives the
// same placement. Pods with an ordinal or a completion index take the nodes in turn.
func (c *scheduler) choose(pod *corev1.Pod) *corev1.Node {
	ordinal, _ := strconv.ParseUint(cmp.Or(pod.Labels[appsv1.PodIndexLabel], pod.Annotations[batchv1.JobCompletionIndexAnnotation]), 10, 31)
	for i := range c.nodes {
		if node := c.nodes[(int(ordinal)+i)%len(c.nodes)]; admits(node, &pod.Spec) && c.reachesVolumes(pod, node) {
			return node
		}
	}
	return nil
}

func (c *scheduler) reachesVolumes(pod *corev1.Pod, node *corev1.Node) bool {
	return !slices.ContainsFunc(claimNames(pod), func(name string) bool {
		claim, _ := get[*corev1.PersistentVolumeClaim](c.cache, key{c.kinds.claim, pod.Namespace, name})
		volume, ok := get[*corev1.PersistentVolume](c.cache, key{resource: c.kinds.volume, name: claim.Spec.VolumeName})
		return ok && !reaches(node, volume)
	})
}

// unboundClaims returns the Pod's claims that wait for it to get a node, or else what keeps it from one.
func (c *scheduler) unboundClaims(pod *corev1.Pod) (delayed []*corev1.PersistentVolumeClaim, obstacle string) {
	for _, name := range claimNames(pod) {
		claim, ok := get[*corev1.PersistentVolumeClaim](c.cache, key{c.kinds.claim, pod.Namespace, name})
		switch {
		case !ok:
			return nil, fmt.Sprintf("persistentvolumeclaim %q not found", name)
		case isTerminating(claim):
			return nil, fmt.Sprintf("persistentvolumeclaim %q is being deleted", name)
		case claim.Status.Phase == corev1.ClaimBound:
		case c.awaitsConsumer(claim):
			delayed = append(delayed, claim)
		default:
			return nil, "pod has unbound immediate PersistentVolumeClaims"
		}
	}
	return delayed, ""
}

func (c *scheduler) selectNodeFor(claims []*corev1.PersistentVolumeClaim, node string) error {
	for _, claim := range claims {
		if _, err := update(c.Actor, c.kinds.claim, claim, func(claim *corev1.PersistentVolumeClaim) {
			claim.Annotations = withEntry(claim.Annotations, selectedNodeAnnotation, node)
		}); err != nil {
			return err
		}
	}
	return nil
}

func (c *scheduler) reportUnschedulable(pod *corev1.Pod, why string) error {
	_, err := updateStatus(c.Actor, c.kinds.pod, pod, func(pod *corev1.Pod) {
		pod.Status.ObservedGeneration = pod.Generation
		setPodCondition(&pod.Status, corev1.PodCondition{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, ObservedGeneration: pod.Generation,
			Reason: corev1.PodReasonUnschedulable, Message: fmt.Sprintf("0/%d nodes are available: %s.", len(c.nodes), why),
		})
	})
	return err
}
