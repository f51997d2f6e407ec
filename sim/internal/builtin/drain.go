package builtin

import (
	"errors"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// DrainAnnotation has a Node drained for as long as it is there, with the value "true".
const DrainAnnotation = "reconsim.test/drain"

// drains does what kubectl drain does: it cordons a node, and evicts its Pods as their budgets
// allow. When the drain is called off it uncordons the node.
type drains struct {
	*Actor
	cordoned map[types.UID]bool // the nodes that a drain has cordoned
}

func newDrains(a *Actor) controller { return drains{a, map[types.UID]bool{}} }

func isDraining(node *corev1.Node) bool { return node.Annotations[DrainAnnotation] == "true" }

func (c drains) observe(change *apiserver.Change) {
	switch obj := change.New.(type) {
	case *corev1.Node:
		if isDraining(obj) || c.cordoned[obj.UID] {
			c.enqueueChanged(change)
		}
	case *policyv1.PodDisruptionBudget:
		// A drain that has waited long no longer keeps the cluster busy, so it needs waking.
		if len(c.backoff) > 0 && !c.wrote(change) {
			for _, node := range filter(list[*corev1.Node](c.cache, allOf(c.kinds.node)), isDraining) {
				c.enqueue(keyOf(c.kinds.node, node))
			}
		}
	}
}

func (c drains) sync(k key) (err error) {
	node, ok := get[*corev1.Node](c.cache, k)
	if !ok {
		return nil
	}
	draining := isDraining(node)
	if draining != node.Spec.Unschedulable && (draining || c.cordoned[node.UID]) {
		if _, err := update(c.Actor, k.resource, node, func(n *corev1.Node) { n.Spec.Unschedulable = draining }); err != nil {
			return err
		}
		c.cordoned[node.UID] = true
	}
	if !draining {
		delete(c.cordoned, node.UID)
		return nil
	}
	for _, pod := range filter(list[*corev1.Pod](c.cache, onNode(k.name)), isDrained) {
		err = errors.Join(err, c.evict(pod))
	}
	return err
}

// isDrained says whether a drain of its node evicts a Pod. As with kubectl, one that belongs to a
// DaemonSet stays, and so does a running one that no controller would replace.
func isDrained(pod *corev1.Pod) bool {
	controller := metav1.GetControllerOfNoCopy(pod)
	return !isTerminating(pod) && (hasEnded(pod) || controller != nil && controller.Kind != "DaemonSet")
}

func (c drains) evict(pod *corev1.Pod) error {
	return c.request(keyOf(c.kinds.pod, pod), "v1", call{verb: "create", subresource: "eviction", body: &policyv1.Eviction{
		TypeMeta:   metav1.TypeMeta{APIVersion: policyv1.SchemeGroupVersion.String(), Kind: "Eviction"},
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
	}})
}
