package builtin

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// routeDelay is how long the cloud takes to make a route.
const routeDelay = 10 * time.Second

// routes gives each node a range of Pod addresses, and says in its status once that has a route.
type routes struct {
	*Actor
	ranges numbers
}

func newRoutes(a *Actor) controller { return routes{a, numbers{}} }

func (c routes) foundNode(node *corev1.Node) {
	c.assignRange(node)
	reportRoute(node)
}

func lacksRoute(node *corev1.Node) bool {
	return nodeCondition(node, corev1.NodeNetworkUnavailable) == ""
}

func (c routes) observe(change *apiserver.Change) {
	if node, ok := change.New.(*corev1.Node); ok && (node.Spec.PodCIDR == "" || lacksRoute(node)) {
		c.enqueueChanged(change)
	}
}

func (c routes) sync(k key) (err error) {
	node, ok := get[*corev1.Node](c.cache, k)
	if ok && node.Spec.PodCIDR == "" {
		node, err = update(c.Actor, k.resource, node, c.assignRange)
	}
	if ok && err == nil && lacksRoute(node) && c.elapsed(k, node.CreationTimestamp.Time, routeDelay) {
		_, err = updateStatus(c.Actor, k.resource, node, reportRoute)
	}
	return err
}

func (c routes) assignRange(node *corev1.Node) {
	n := c.ranges.pick(node.Name, 32*256)
	node.Spec.PodCIDR = fmt.Sprintf("10.%d.%d.0/24", 224+n/256, n%256)
	node.Spec.PodCIDRs = []string{node.Spec.PodCIDR}
}

func reportRoute(node *corev1.Node) {
	setNodeCondition(node, corev1.NodeNetworkUnavailable, corev1.ConditionFalse, "RouteCreated", "RouteController created a route")
}
