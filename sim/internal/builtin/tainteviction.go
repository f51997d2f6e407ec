package builtin

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// taintEviction deletes the Pods that do not tolerate a NoExecute taint of their node, or no longer do.
type taintEviction struct {
	*Actor
	tolerating waits[types.UID]
}

func newTaintEviction(a *Actor) controller { return taintEviction{a, waits[types.UID]{}} }

func evicts(taint corev1.Taint) bool { return taint.Effect == corev1.TaintEffectNoExecute }

func (c taintEviction) observe(change *apiserver.Change) {
	switch obj := change.New.(type) {
	case *corev1.Node:
		if old, ok := change.Old.(*corev1.Node); slices.ContainsFunc(obj.Spec.Taints, evicts) || ok && slices.ContainsFunc(old.Spec.Taints, evicts) {
			for _, pod := range list[*corev1.Pod](c.cache, onNode(obj.Name)) {
				c.review(pod)
			}
		}
	case *corev1.Pod:
		if change.Type == watch.Deleted {
			c.pardon(obj)
		} else {
			c.review(obj)
		}
	}
}

// review has a Pod synced when its stay ends.
func (c taintEviction) review(pod *corev1.Pod) {
	if stay, limited := c.stayOf(pod); limited {
		c.enqueueAt(keyOf(c.kinds.pod, pod), c.tolerating.since(pod.UID), stay)
	} else {
		c.pardon(pod)
	}
}

func (c taintEviction) pardon(pod *corev1.Pod) {
	delete(c.tolerating, pod.UID)
	c.forget(keyOf(c.kinds.pod, pod))
}

// stayOf returns how long a Pod may stay on its node, if there is a limit.
func (c taintEviction) stayOf(pod *corev1.Pod) (stay time.Duration, limited bool) {
	node, ok := c.nodeOf(pod)
	if !ok || isTerminating(pod) {
		return 0, false
	}
	for _, taint := range filter(node.Spec.Taints, evicts) {
		i := slices.IndexFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool { return tolerates(t, taint) })
		if i < 0 {
			return 0, true
		}
		if limit := pod.Spec.Tolerations[i].TolerationSeconds; limit != nil && (!limited || seconds(max(*limit, 0)) < stay) {
			stay, limited = seconds(max(*limit, 0)), true
		}
	}
	return stay, limited
}

func (c taintEviction) sync(k key) error {
	pod, ok := get[*corev1.Pod](c.cache, k)
	if !ok {
		return nil
	}
	if stay, limited := c.stayOf(pod); !limited || !c.elapsed(k, c.tolerating.since(pod.UID), stay) {
		return nil
	}
	if _, err := updateStatus(c.Actor, k.resource, pod, func(p *corev1.Pod) {
		setPodCondition(&p.Status, corev1.PodCondition{
			Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, ObservedGeneration: p.Generation,
			Reason: "DeletionByTaintManager", Message: "Taint manager: deleting due to NoExecute taint",
		})
	}); err != nil {
		return err
	}
	return c.deletePod(pod)
}
