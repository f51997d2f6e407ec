package builtin

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/internal/modelled"
	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

const zones = 3

// DevicesAnnotation lists the extended resources, such as GPUs, that a new node has plenty of.
const DevicesAnnotation = "reconsim.test/devices"

// nodes registers the first nodes, gives a status to any node that has none, and taints nodes by
// their state. There are no heartbeats, so a node stays as a test leaves it.
type nodes struct {
	*Actor
	returned map[string]bool // the nodes that can be reached again, and have yet to report
}

// A nodeFounder is a controller whose work on the first nodes is done when a cluster is handed over.
type nodeFounder interface {
	foundNode(node *corev1.Node)
}

func newNodes(a *Actor) controller { return nodes{a, map[string]bool{}} }

func (c nodes) found() {
	for i := range c.set.config.nodes() {
		node := newNode(i)
		c.fillStatus(node, fmt.Sprintf("172.18.%d.%d", i/250, i%250+2))
		each(c.set, func(f nodeFounder) { f.foundNode(node) })
		c.set.server.Preload(c.kinds.node, node)
	}
}

// FirstNodes returns the names of those that a cluster starts with by default.
func FirstNodes() (names []string) {
	for i := range defaultNodes {
		names = append(names, newNode(i).Name)
	}
	return names
}

func newNode(i int) *corev1.Node {
	name := fmt.Sprintf("node-%d", i+1)
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{
		corev1.LabelHostname:       name,
		corev1.LabelOSStable:       "linux",
		corev1.LabelArchStable:     "amd64",
		corev1.LabelTopologyRegion: "region-1",
		corev1.LabelTopologyZone:   fmt.Sprintf("zone-%d", i%zones+1),
	}}}
}

func (c nodes) fillStatus(node *corev1.Node, address string) {
	status := &node.Status
	if status.Capacity == nil {
		status.Capacity = corev1.ResourceList{
			corev1.ResourceCPU: resource.MustParse("64"), corev1.ResourceMemory: resource.MustParse("256Gi"), corev1.ResourcePods: resource.MustParse("10k"),
		}
		if c.set.config.enables(schedulerConstraints) {
			status.Capacity[corev1.ResourceEphemeralStorage] = resource.MustParse("1Ti")
		}
		for device := range strings.FieldsFuncSeq(node.Annotations[DevicesAnnotation], func(r rune) bool { return r == ',' || r == ' ' }) {
			status.Capacity[corev1.ResourceName(device)] = resource.MustParse("1k")
		}
		status.Allocatable = status.Capacity.DeepCopy()
	}
	if status.Addresses == nil {
		status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address}, {Type: corev1.NodeHostName, Address: node.Name}}
	}
	status.NodeInfo.OperatingSystem, status.NodeInfo.Architecture, status.NodeInfo.KubeletVersion = "linux", "amd64", modelled.GitVersion
	reportReady(node)
}

func reportReady(node *corev1.Node) {
	setNodeCondition(node, corev1.NodeReady, corev1.ConditionTrue, "KubeletReady", "kubelet is posting ready status")
}

func setNodeCondition(node *corev1.Node, t corev1.NodeConditionType, status corev1.ConditionStatus, reason, message string) {
	condition := corev1.NodeCondition{Type: t, Status: status, Reason: reason, Message: message, LastHeartbeatTime: now(), LastTransitionTime: now()}
	if i := slices.IndexFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == t }); i >= 0 {
		node.Status.Conditions[i] = condition
	} else {
		node.Status.Conditions = append(node.Status.Conditions, condition)
	}
}

// readiness returns "" for a node that has not reported yet.
func readiness(node *corev1.Node) corev1.ConditionStatus {
	return nodeCondition(node, corev1.NodeReady)
}

func nodeCondition(node *corev1.Node, t corev1.NodeConditionType) corev1.ConditionStatus {
	for _, condition := range node.Status.Conditions {
		if condition.Type == t {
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
	node, ok := change.New.(*corev1.Node)
	if !ok {
		return
	}
	old, _ := change.Old.(*corev1.Node)
	c.returned[node.Name] = old != nil && !isCutOff(node) && (isCutOff(old) || c.returned[node.Name])
	if c.returned[node.Name] || readiness(node) == "" || !slices.Equal(stateTaints(node), node.Spec.Taints) {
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
		if node, err = updateStatus(c.Actor, c.kinds.node, node, func(n *corev1.Node) { c.fillStatus(n, address) }); err != nil {
			return err
		}
	}
	if c.returned[k.name] && readiness(node) == corev1.ConditionUnknown {
		if node, err = updateStatus(c.Actor, c.kinds.node, node, reportReady); err != nil {
			return err
		}
	}
	delete(c.returned, k.name)
	if !slices.Equal(stateTaints(node), node.Spec.Taints) {
		_, err = update(c.Actor, c.kinds.node, node, func(n *corev1.Node) { n.Spec.Taints = stateTaints(n) })
	}
	return err
}

// stateTaints returns a node's taints, with those that mirror its state made right.
func stateTaints(node *corev1.Node) []corev1.Taint {
	taints := withReadinessTaints(slices.Clone(node.Spec.Taints), readiness(node), corev1.TaintEffectNoSchedule)
	return withTaint(taints, corev1.TaintNodeUnschedulable, corev1.TaintEffectNoSchedule, node.Spec.Unschedulable)
}

func withReadinessTaints(taints []corev1.Taint, ready corev1.ConditionStatus, effect corev1.TaintEffect) []corev1.Taint {
	taints = withTaint(taints, corev1.TaintNodeNotReady, effect, ready == corev1.ConditionFalse)
	return withTaint(taints, corev1.TaintNodeUnreachable, effect, ready == corev1.ConditionUnknown)
}

// withTaint adds or removes a taint in place.
func withTaint(taints []corev1.Taint, name string, effect corev1.TaintEffect, wanted bool) []corev1.Taint {
	taint := corev1.Taint{Key: name, Effect: effect}
	switch i := slices.IndexFunc(taints, func(t corev1.Taint) bool { return t.MatchTaint(&taint) }); {
	case wanted && i < 0:
		if effect == corev1.TaintEffectNoExecute {
			taint.TimeAdded = ptr.To(now())
		}
		return append(taints, taint)
	case !wanted && i >= 0:
		return slices.Delete(taints, i, i+1)
	}
	return taints
}

func hasTaint(node *corev1.Node, name string) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == name })
}

func (a *Actor) nodeOf(pod *corev1.Pod) (*corev1.Node, bool) {
	return get[*corev1.Node](a.cache, key{resource: a.kinds.node, name: pod.Spec.NodeName})
}
