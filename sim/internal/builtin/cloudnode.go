package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

const (
	uninitializedTaint = "node.cloudprovider.kubernetes.io/uninitialized"
	// machineDelay is how long the cloud takes to say what it knows of a machine.
	machineDelay = 5 * time.Second
)

// cloudNodes initializes the nodes that wait for the cloud, and deletes those whose machine is gone.
type cloudNodes struct {
	*Actor
	missing   waits[types.UID]
	addresses numbers
}

func newCloudNodes(a *Actor) controller { return cloudNodes{a, waits[types.UID]{}, numbers{}} }

func (c cloudNodes) foundNode(node *corev1.Node) {
	c.addAddress(node)
	initialize(node)
}

func hasLostMachine(node *corev1.Node) bool {
	return node.Annotations[MachineAnnotation] == machineDeleted && isDown(node) && !isTerminating(node)
}

func (c cloudNodes) observe(change *apiserver.Change) {
	if node, ok := change.New.(*corev1.Node); ok && (hasTaint(node, uninitializedTaint) || hasLostMachine(node)) {
		c.enqueueChanged(change)
	}
}

func (c cloudNodes) sync(k key) (err error) {
	switch node, ok := get[*corev1.Node](c.cache, k); {
	case !ok:
	case hasLostMachine(node):
		if c.elapsed(k, c.missing.since(node.UID), machineDelay) {
			err = c.delete(k.resource, node, metav1.DeleteOptions{})
		}
	case hasTaint(node, uninitializedTaint) && readiness(node) != "" && c.elapsed(k, node.CreationTimestamp.Time, machineDelay):
		if node, err = updateStatus(c.Actor, k.resource, node, c.addAddress); err == nil {
			_, err = update(c.Actor, k.resource, node, initialize)
		}
	}
	return err
}

func (c cloudNodes) addAddress(node *corev1.Node) {
	if !slices.ContainsFunc(node.Status.Addresses, func(a corev1.NodeAddress) bool { return a.Type == corev1.NodeExternalIP }) {
		n := c.addresses.pick(node.Name, 256*250)
		node.Status.Addresses = append(node.Status.Addresses, corev1.NodeAddress{Type: corev1.NodeExternalIP, Address: fmt.Sprintf("198.19.%d.%d", n/250, n%250+2)})
	}
}

func initialize(node *corev1.Node) {
	node.Spec.ProviderID = cmp.Or(node.Spec.ProviderID, "reconsim://"+node.Name)
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == uninitializedTaint })
	for name, value := range map[string]string{
		corev1.LabelInstanceTypeStable: "standard", corev1.LabelTopologyRegion: "region-1", corev1.LabelTopologyZone: "zone-1",
	} {
		node.Labels = withEntry(node.Labels, name, cmp.Or(node.Labels[name], value))
	}
}
