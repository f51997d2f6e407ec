package builtin

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// quarantine is how long a node may be missing before its Pods are given up.
const quarantine = 40 * time.Second

// podCollector fails and removes the Pods that no kubelet will: those whose node was deleted, and
// those that were deleted without one or on one that is out of service. A live Pod that names a missing node stays, since its
// controller would replace it for ever.
type podCollector struct {
	*Actor
	bereft map[types.UID]time.Time // when each Pod lost its node
}

func newPodCollector(a *Actor) controller { return podCollector{a, map[types.UID]time.Time{}} }

func (c podCollector) observe(change *apiserver.Change) {
	switch obj := change.New.(type) {
	case *corev1.Node:
		if change.Type == watch.Deleted {
			for _, e := range c.cache.find(onNode(obj.Name)) {
				c.bereft[e.obj.GetUID()] = time.Now()
				c.enqueue(e.key)
			}
		} else if isOutOfService(obj) {
			c.enqueueAll(onNode(obj.Name))
		}
	case *corev1.Pod:
		if change.Type == watch.Deleted {
			delete(c.bereft, obj.UID)
		}
		if change.Type == watch.Deleted || isTerminating(obj) && !c.hasKubelet(obj) {
			c.enqueueChanged(change)
		}
	}
}

func isOutOfService(node *corev1.Node) bool {
	return readiness(node) != corev1.ConditionTrue && hasTaint(node, corev1.TaintNodeOutOfService)
}

func (c podCollector) hasKubelet(pod *corev1.Pod) bool {
	node, ok := c.nodeOf(pod)
	return ok && !isOutOfService(node)
}

func (c podCollector) isDue(k key, pod *corev1.Pod) bool {
	if since, ok := c.bereft[pod.UID]; ok {
		return c.elapsed(k, since, quarantine)
	}
	return isTerminating(pod)
}

func (c podCollector) sync(k key) (err error) {
	pod, ok := get[*corev1.Pod](c.cache, k)
	if !ok || c.hasKubelet(pod) || !c.isDue(k, pod) {
		return nil
	}
	if !hasEnded(pod) {
		if pod, err = updateStatus(c.Actor, k.resource, pod, c.giveUp); err != nil {
			return err
		}
	}
	if ptr.Deref(pod.DeletionGracePeriodSeconds, 1) == 0 {
		return nil
	}
	return c.delete(k.resource, pod, *metav1.NewDeleteOptions(0))
}

func (c podCollector) giveUp(pod *corev1.Pod) {
	pod.Status.Phase, pod.Status.ObservedGeneration = corev1.PodFailed, pod.Generation
	if _, exists := c.nodeOf(pod); !exists && pod.Spec.NodeName != "" {
		setPodCondition(&pod.Status, corev1.PodCondition{
			Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "DeletionByPodGC", Message: "PodGC: node no longer exists",
		})
	}
}
