package builtin

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

const zones = 3

// nodes registers the first nodes, gives a status to any node that has none, and taints nodes by
// their state. There are no heartbeats, so a node stays as a test leaves it.
type nodes struct{ *Actor }

func newNodes(a *Actor) controller { return nodes{a} }

func (c nodes) found() {
	for i := range c.set.config.nodes() {
		c.set.server.Preload(c.kinds.node, newNode(i))
	}
}

func newNode(i int) *corev1.Node {
	name := fmt.Sprintf("node-%d", i+1)
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
		corev1.LabelHostname:       name,
		corev1.LabelOSStable:       "linux",
		corev1.LabelArchStable:     "amd64",
		corev1.LabelTopologyRegion: "region-1",
		corev1.LabelTopologyZone:   fmt.Sprintf("zone-%d", i%zones+1),
	}}}
	fillNodeStatus(node, fmt.Sprintf("172.18.%d.%d", i/250, i%250+2))
	return node
}

func fillNodeStatus(node *corev1.Node, address string) {
	status := &node.Status
	if status.Capacity == nil {
		status.Capacity = corev1.ResourceList{
			corev1.ResourceCPU: resource.MustParse("64"), corev1.ResourceMemory: resource.MustParse("256Gi"), corev1.ResourcePods: resource.MustParse("10k"),
		}
		status.Allocatable = status.Capacity.DeepCopy()
	}
	if status.Addresses == nil {
		status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address}, {Type: corev1.NodeHostName, Address: node.Name}}
	}
	status.NodeInfo.OperatingSystem, status.NodeInfo.Architecture, status.NodeInfo.KubeletVersion = "linux", "amd64", "v1.34.3"
	status.Conditions = append(status.Conditions, corev1.NodeCondition{
		Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", Message: "kubelet is posting ready status",
		LastHeartbeatTime: now(), LastTransitionTime: now(),
	})
}

// readiness returns "" for a node that has not reported yet.
func readiness(node *corev1.Node) corev1.ConditionStatus {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return condition.Status
		}
	}
	return ""
}

func nodeAddress(node *corev1.Node) string {
	for _, address := range node.Status.Addresses {
		if address.Type == corev1.NodeInternalIP {
			return address.Address
		}
	}
	return ""
}

func (c nodes) observe(change *apiserver.Change) {
	if node, ok := change.New.(*corev1.Node); ok && (readiness(node) == "" || !slices.Equal(stateTaints(node), node.Spec.Taints)) {
		c.enqueueChanged(change)
	}
}

func (c nodes) sync(k key) (err error) {
	node, ok := get[*corev1.Node](c.cache, k)
	if !ok {
		return nil
	}
	if readiness(node) == "" {
		hash := hash64(0, node.Name)
		address := fmt.Sprintf("172.19.%d.%d", hash>>8%256, hash%250+2)
		if node, err = updateStatus(c.Actor, c.kinds.node, node, func(n *corev1.Node) { fillNodeStatus(n, address) }); err != nil {
			return err
		}
	}
	if !slices.Equal(stateTaints(node), node.Spec.Taints) {
		_, err = update(c.Actor, c.kinds.node, node, func(n *corev1.Node) { n.Spec.Taints = stateTaints(n) })
	}
	return err
}

// stateTaints returns a node's taints, with those that mirror its state made right.
func stateTaints(node *corev1.Node) []corev1.Taint {
	taints := slices.Clone(node.Spec.Taints)
	mirror := func(name string, wanted bool) {
		i := slices.IndexFunc(taints, func(t corev1.Taint) bool { return t.Key == name && t.Effect == corev1.TaintEffectNoSchedule })
		switch {
		case wanted && i < 0:
			taints = append(taints, corev1.Taint{Key: name, Effect: corev1.TaintEffectNoSchedule})
		case !wanted && i >= 0:
			taints = slices.Delete(taints, i, i+1)
		}
	}
	mirror(corev1.TaintNodeNotReady, readiness(node) == corev1.ConditionFalse)
	mirror(corev1.TaintNodeUnreachable, readiness(node) == corev1.ConditionUnknown)
	mirror(corev1.TaintNodeUnschedulable, node.Spec.Unschedulable)
	return taints
}
