package builtin

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/component-helpers/resource"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// constraints is the part of the scheduler that looks at the Pods that the nodes already have.
type constraints struct {
	*Actor
	// refused are the Pods that no node could take.
	refused map[key]bool
	// repelling are the placed Pods that have a required anti-affinity.
	repelling map[types.UID]*corev1.Pod
}

func newConstraints(a *Actor) *constraints {
	return &constraints{a, map[key]bool{}, map[types.UID]*corev1.Pod{}}
}

func (c *constraints) observe(change *apiserver.Change) {
	pod, ok := change.New.(*corev1.Pod)
	if ok {
		delete(c.repelling, pod.UID)
		if _, repelled := affinityTerms(pod); change.Type != watch.Deleted && isPlaced(pod) && len(repelled) > 0 {
			c.repelling[pod.UID] = pod
		}
	}
	if ok && altersRoom(change, pod) || change.Resource == c.kinds.namespace {
		for _, k := range slices.SortedFunc(maps.Keys(c.refused), key.compare) {
			c.enqueue(k)
		}
		clear(c.refused)
	}
}

// altersRoom says whether a change to a Pod may let another be placed.
func altersRoom(change *apiserver.Change, pod *corev1.Pod) bool {
	if change.Type != watch.Modified {
		return isPlaced(pod)
	}
	old := change.Old.(*corev1.Pod)
	return isPlaced(old) != isPlaced(pod) || isPlaced(pod) && (old.Generation != pod.Generation || !maps.Equal(old.Labels, pod.Labels))
}

// An objection returns why a node cannot take a Pod, in the real scheduler's words, or nothing.
type objection func(node *corev1.Node) []string

func objectIf(holds bool, reason string) []string {
	if holds {
		return []string{reason}
	}
	return nil
}

// choose returns the first of the candidates to which nothing objects, or else a tally of the objections.
func (c *constraints) choose(pod *corev1.Pod, nodes []*corev1.Node, candidates iter.Seq[*corev1.Node]) (*corev1.Node, string) {
	objections := []objection{c.byNode(pod), c.byPorts(pod), c.byResources(pod), c.byVolumes(pod), c.bySpread(pod, nodes), c.byAffinity(pod)}
	tally := map[string]int{}
	for node := range candidates {
		var reasons []string
		for i := 0; i < len(objections) && len(reasons) == 0; i++ {
			reasons = objections[i](node)
		}
		if len(reasons) == 0 {
			return node, ""
		}
		for _, reason := range reasons {
			tally[reason]++
		}
	}
	c.refused[keyOf(c.kinds.pod, pod)] = true
	return nil, describeTally("%[2]d %[1]s", tally)
}

func (c *constraints) byNode(pod *corev1.Pod) objection {
	return func(node *corev1.Node) []string {
		taints := untolerated(node, pod.Spec.Tolerations, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute)
		switch {
		case slices.ContainsFunc(taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnschedulable }):
			return []string{"node(s) were unschedulable"}
		case len(taints) > 0:
			return []string{"node(s) had untolerated taint(s)"}
		}
		return objectIf(!wantsNode(&pod.Spec, node), "node(s) didn't match Pod's node affinity/selector")
	}
}

// anyPlaced says whether match accepts a placed Pod under a term.
func (c *constraints) anyPlaced(t term, match func(*corev1.Pod) bool) bool {
	return c.cache.any(t, func(e *entry) bool { return isPlaced(e.obj.(*corev1.Pod)) && match(e.obj.(*corev1.Pod)) })
}

// placed yields the placed Pods under a term, in no order.
func (c *constraints) placed(t term) iter.Seq[*corev1.Pod] {
	return func(yield func(*corev1.Pod) bool) {
		c.anyPlaced(t, func(pod *corev1.Pod) bool { return !yield(pod) })
	}
}

func (c *constraints) byPorts(pod *corev1.Pod) objection {
	wanted := hostPorts(pod)
	clashes := func(other *corev1.Pod) bool {
		return slices.ContainsFunc(hostPorts(other), func(a corev1.ContainerPort) bool {
			return slices.ContainsFunc(wanted, func(b corev1.ContainerPort) bool {
				return a.HostPort == b.HostPort && a.Protocol == b.Protocol && (a.HostIP == b.HostIP || isAnyAddress(a.HostIP) || isAnyAddress(b.HostIP))
			})
		})
	}
	return func(node *corev1.Node) []string {
		return objectIf(len(wanted) > 0 && c.anyPlaced(onNode(node.Name), clashes), "node(s) didn't have free ports for the requested pod ports")
	}
}

func isAnyAddress(address string) bool { return address == "" || address == "0.0.0.0" }

func hostPorts(pod *corev1.Pod) (ports []corev1.ContainerPort) {
	for _, container := range runningContainers(pod) {
		ports = append(ports, filter(container.Ports, func(p corev1.ContainerPort) bool { return p.HostPort > 0 })...)
	}
	return ports
}

func requestsOf(pod *corev1.Pod) corev1.ResourceList {
	return resource.PodRequests(pod, resource.PodResourcesOptions{})
}

func (c *constraints) byResources(pod *corev1.Pod) objection {
	wanted := requestsOf(pod)
	return func(node *corev1.Node) (reasons []string) {
		room := node.Status.Allocatable.Pods().Value()
		if len(wanted) == 0 && int64(c.cache.count(onNode(node.Name))) < room {
			return nil
		}
		free := node.Status.Allocatable.DeepCopy()
		for other := range c.placed(onNode(node.Name)) {
			room--
			for name, amount := range requestsOf(other) {
				if left, ok := free[name]; ok {
					left.Sub(amount)
					free[name] = left
				}
			}
		}
		for name, amount := range wanted {
			reasons = append(reasons, objectIf(!amount.IsZero() && amount.Cmp(free[name]) > 0, fmt.Sprint("Insufficient ", name))...)
		}
		return append(reasons, objectIf(room < 1, "Too many pods")...)
	}
}

func (c *constraints) byVolumes(pod *corev1.Pod) objection {
	taken := slices.ContainsFunc(claimNames(pod), func(name string) bool {
		claim, _ := get[*corev1.PersistentVolumeClaim](c.cache, key{c.kinds.claim, pod.Namespace, name})
		return slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteOncePod) && c.anyPlaced(usingClaim(pod.Namespace, name), isPlaced)
	})
	return func(node *corev1.Node) []string {
		if taken {
			return []string{"node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod"}
		}
		return objectIf(!c.reachesVolumes(pod, node), "node(s) didn't match PersistentVolume's node affinity")
	}
}
