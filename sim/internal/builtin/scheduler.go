package builtin

import (
	"cmp"
	"fmt"
	"iter"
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
	// constraints is nil unless a Pod's place depends on the other Pods.
	constraints *constraints
}

func newScheduler(a *Actor) controller {
	c := &scheduler{Actor: a}
	if a.set.config.enables(schedulerConstraints) {
		c.constraints = newConstraints(a)
	}
	return c
}

func (c *scheduler) observe(change *apiserver.Change) {
	if c.constraints != nil {
		c.constraints.observe(change)
	}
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
	node, obstacle := c.choose(pod)
	switch {
	case node == nil:
		return c.reportUnschedulable(pod, obstacle)
	case len(delayed) > 0:
		return c.selectNodeFor(delayed, node.Name)
	}
	return c.set.server.Bind(c.writer, pod.Namespace, pod.Name, node.Name)
}

// choose returns the first node that can take a Pod, or else why none can.
func (c *scheduler) choose(pod *corev1.Pod) (*corev1.Node, string) {
	if c.constraints != nil {
		return c.constraints.choose(pod, c.nodes, c.inTurn(pod))
	}
	for node := range c.inTurn(pod) {
		if admits(node, &pod.Spec) && c.reachesVolumes(pod, node) {
			return node, ""
		}
	}
	return nil, "no node matches the Pod's selector, affinity, tolerations and volumes"
}

// inTurn yields each node once, in an order that depends on no generated name. Pods with an ordinal
// or a completion index take the nodes in turn, unless one node already has the Pod's disk.
func (c *scheduler) inTurn(pod *corev1.Pod) iter.Seq[*corev1.Node] {
	ordinal, _ := strconv.ParseUint(cmp.Or(pod.Labels[appsv1.PodIndexLabel], pod.Annotations[batchv1.JobCompletionIndexAnnotation]), 10, 31)
	first := int(ordinal)
	for _, volume := range filter(c.volumesOf(pod), c.needsAttaching) {
		if using := c.nodesUsing(volume); len(using) > 0 && isExclusive(volume) {
			first = max(0, slices.IndexFunc(c.nodes, func(node *corev1.Node) bool { return node.Name == using[0] }))
		}
	}
	return func(yield func(*corev1.Node) bool) {
		for i := range c.nodes {
			if !yield(c.nodes[(first+i)%len(c.nodes)]) {
				return
			}
		}
	}
}

func (a *Actor) reachesVolumes(pod *corev1.Pod, node *corev1.Node) bool {
	return !slices.ContainsFunc(a.volumesOf(pod), func(volume *corev1.PersistentVolume) bool { return !reaches(node, volume) })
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
