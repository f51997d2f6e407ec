package builtin

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// quarantine is how long a node may be missing before its Pods are given up.
const quarantine = 40 * time.Second

// podCollector fails and removes the Pods that no kubelet will: those whose node is gone, and
// those that were deleted before they had one.
type podCollector struct {
	*Actor
	missing map[string]time.Time // since when each node has been missed
}

func newPodCollector(a *Actor) controller { return podCollector{a, map[string]time.Time{}} }

func (c podCollector) observe(change *apiserver.Change) {
	switch obj := change.New.(type) {
	case *corev1.Node:
		delete(c.missing, obj.Name)
		if change.Type == watch.Deleted {
			for _, e := range c.cache.find(onNode(obj.Name)) {
				c.enqueue(e.key)
			}
		}
	case *corev1.Pod:
		if change.Type == watch.Deleted || c.isStranded(obj) {
			c.enqueueChanged(change)
		}
	}
}

func (c podCollector) isStranded(pod *corev1.Pod) bool {
	if pod.Spec.NodeName == "" {
		return isTerminating(pod)
	}
	return c.cache.entries[key{resource: c.kinds.node, name: pod.Spec.NodeName}] == nil
}

func (c podCollector) sync(k key) (err error) {
	pod, ok := get[*corev1.Pod](c.cache, k)
	if !ok || !c.isStranded(pod) || pod.Spec.NodeName != "" && !c.elapsed(k, c.missedSince(pod.Spec.NodeName), quarantine) {
		return nil
	}
	if !hasEnded(pod) {
		if pod, err = updateStatus(c.Actor, k.resource, pod, giveUp); err != nil {
			return err
		}
	}
	if ptr.Deref(pod.DeletionGracePeriodSeconds, 1) == 0 {
		return nil
	}
	return c.delete(k.resource, pod, *metav1.NewDeleteOptions(0))
}

func (c podCollector) missedSince(node string) time.Time {
	if _, ok := c.missing[node]; !ok {
		c.missing[node] = time.Now()
	}
	return c.missing[node]
}

func giveUp(pod *corev1.Pod) {
	pod.Status.Phase, pod.Status.ObservedGeneration = corev1.PodFailed, pod.Generation
	if pod.Spec.NodeName != "" {
		setPodCondition(&pod.Status, corev1.PodCondition{
			Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "DeletionByPodGC", Message: "PodGC: node no longer exists",
		})
	}
}
