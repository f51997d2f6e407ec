package builtin

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// MachineAnnotation says what has become of a Node's machine. Without it the machine is up.
const MachineAnnotation = "reconsim.test/machine"

// The values of MachineAnnotation. The kubelet is silent in both cases.
const (
	MachineUnreachable = "unreachable"
	machineDeleted     = "deleted"
)

// nodeGrace is how long a kubelet may be silent before its node's state counts as unknown.
const nodeGrace = 50 * time.Second

func isCutOff(node *corev1.Node) bool { return node.Annotations[MachineAnnotation] != "" }

func isDown(node *corev1.Node) bool {
	ready := readiness(node)
	return ready == corev1.ConditionFalse || ready == corev1.ConditionUnknown
}

// nodeLifecycle notices silent kubelets, gives a node that is not ready the taint that evicts, and
// marks its Pods as not ready.
type nodeLifecycle struct {
	*Actor
	silent waits[key]
}

func newNodeLifecycle(a *Actor) controller { return nodeLifecycle{a, waits[key]{}} }

func (c nodeLifecycle) observe(change *apiserver.Change) {
	switch obj := change.New.(type) {
	case *corev1.Node:
		c.observeNode(change, obj)
	case *corev1.Pod:
		if node, ok := c.nodeOf(obj); ok && isDown(node) && kinds.IsPodReady(obj) {
			c.enqueue(keyOf(c.kinds.node, node))
		}
	}
}

func (c nodeLifecycle) observeNode(change *apiserver.Change, node *corev1.Node) {
	if change.Type == watch.Deleted || !isCutOff(node) {
		delete(c.silent, changedKey(change))
	} else {
		c.silent.since(changedKey(change))
	}
	if isCutOff(node) || isDown(node) || !slices.Equal(c.evictionTaints(node), node.Spec.Taints) {
		c.enqueueChanged(change)
	}
	if old, _ := change.Old.(*corev1.Node); change.Version > 0 && (change.Type != watch.Modified || isDown(old) != isDown(node)) {
		for _, other := range filter(list[*corev1.Node](c.cache, allOf(c.kinds.node)), isDown) {
			c.enqueue(keyOf(c.kinds.node, other))
		}
	}
}

func (c nodeLifecycle) sync(k key) (err error) {
	node, ok := get[*corev1.Node](c.cache, k)
	if !ok {
		return nil
	}
	if isCutOff(node) && readiness(node) != corev1.ConditionUnknown && c.elapsed(k, c.silent.since(k), nodeGrace) {
		_, err = updateStatus(c.Actor, k.resource, node, func(n *corev1.Node) {
			setNodeCondition(n, corev1.NodeReady, corev1.ConditionUnknown, "NodeStatusUnknown", "Kubelet stopped posting node status.")
		})
		return err // the change brings the key back
	}
	if taints := c.evictionTaints(node); !slices.Equal(taints, node.Spec.Taints) {
		if _, err = update(c.Actor, k.resource, node, func(n *corev1.Node) { n.Spec.Taints = taints }); err != nil {
			return err
		}
	}
	if !isDown(node) {
		return nil
	}
	return c.markUnready(node)
}

// evictionTaints returns a node's taints with those that evict made right. When every node is down
// the real controller suspects its own network, and evicts nothing.
func (c nodeLifecycle) evictionTaints(node *corev1.Node) []corev1.Taint {
	ready := readiness(node)
	if isDown(node) && !c.cache.any(allOf(c.kinds.node), func(e *entry) bool { return !isDown(e.obj.(*corev1.Node)) }) {
		ready = corev1.ConditionTrue
	}
	return withReadinessTaints(slices.Clone(node.Spec.Taints), ready, corev1.TaintEffectNoExecute)
}

// markUnready changes the Ready condition alone, so the containers still say that they are ready.
func (c nodeLifecycle) markUnready(node *corev1.Node) error {
	for _, pod := range filter(list[*corev1.Pod](c.cache, onNode(node.Name)), kinds.IsPodReady) {
		if _, err := updateStatus(c.Actor, c.kinds.pod, pod, func(p *corev1.Pod) {
			ready := podCondition(&p.Status, corev1.PodReady)
			ready.Status, ready.LastTransitionTime = corev1.ConditionFalse, now()
		}); err != nil {
			return err
		}
	}
	return nil
}
