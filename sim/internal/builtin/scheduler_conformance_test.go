//go:build conformance

package builtin_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/controlplane"
	"github.com/reconsim/reconsim/sim/internal/builtin"
)

var podCount = flag.Int("pods", 90, "how many generated Pods the real scheduler places")

// The nodes differ in size, labels and taints. The last has no zone, and is cordoned.
var schedulerNodes = []struct{ labels, spec, cpu string }{
	{"zone: a", "", "4"}, {"zone: a, disk: ssd", "", "2"}, {"zone: b, disk: ssd", "", "3"},
	{"zone: c", "taints: [{key: special, effect: NoSchedule}]", "4"}, {"disk: hdd", "", "1"}, {"", "unschedulable: true", "4"},
}

func drawPod(r *rapid.T) (labels, spec string) {
	maybe := func(choices ...string) string { return choose(r, "", "", choose(r, choices...)) }
	selector := func() string {
		return fmt.Sprintf("topologyKey: %s, labelSelector: {matchLabels: {app: %s}}, %s",
			choose(r, "zone", "host"), choose(r, "a", "b", "c"), maybe("matchLabelKeys: [version],"))
	}
	required := "requiredDuringSchedulingIgnoredDuringExecution"
	return fmt.Sprintf("app: %s, version: %s", choose(r, "a", "b", "c"), choose(r, "v1", "v2")), strings.Join([]string{
		"affinity: {", maybe("podAffinity: {" + required + ": [{" + selector() + "}]},"), maybe("podAntiAffinity: {" + required + ": [{" + selector() + "}]},"),
		maybe("nodeAffinity: {" + required + ": {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: NotIn, values: [a]}]}]}},"), "},",
		maybe("topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, " + selector() +
			maybe("minDomains: 4", "nodeTaintsPolicy: Honor", "nodeAffinityPolicy: Ignore") + "}],"),
		maybe("nodeSelector: {disk: ssd},", fmt.Sprintf("nodeSelector: {host: n%d},", choose(r, positions(len(schedulerNodes))...))),
		maybe("tolerations: [{operator: Exists}],"), maybe("initContainers: [{name: first, image: v1, resources: {requests: {cpu: 2}}}],"),
		"containers: [{name: main, image: v1,", maybe("resources: {requests: {cpu: 1}},", "resources: {requests: {cpu: 500m, memory: 3Gi}},"),
		maybe("ports: [{containerPort: 80, hostPort: 80}]", "ports: [{containerPort: 80, hostPort: 80, protocol: UDP}]"), "}],",
	}, " ")
}

// TestSchedulerRefusesAsTheRealOne offers both schedulers the same Pods, one by one. Both must place
// a Pod, or refuse it with the same count of nodes for each reason.
func TestSchedulerRefusesAsTheRealOne(t *testing.T) {
	const round = 15 // the Pods that are offered before all are removed
	real := newUser(t, startRealCluster(t, controlplane.Options{Scheduler: true}).Config, "default")
	real.createSchedulerNodes()
	refused := 0
	for first := *firstSeed; first < *firstSeed+*podCount; first += round {
		var placed []string
		for seed := first; seed < first+round; seed++ {
			pod := rapid.Custom(func(r *rapid.T) string {
				labels, spec := drawPod(r)
				return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: p%d, labels: {%s}}, spec: {%s NODE}}`, seed, labels, spec)
			}).Example(seed)
			node, why := real.offer(pod, fmt.Sprint("p", seed))
			real.Expect(simulatedRefusal(t, placed, pod, fmt.Sprint("p", seed))).To(Equal(why), "%s\nafter\n%s", pod, strings.Join(placed, "\n"))
			if node != "" {
				placed = append(placed, strings.Replace(pod, "NODE", "nodeName: "+node, 1))
			} else {
				refused++
				real.Expect(real.api.Delete(real.ctx, real.object(fmt.Sprint("v1 Pod p", seed)))).To(Succeed())
			}
		}
		real.Expect(real.api.DeleteAllOf(real.ctx, &corev1.Pod{}, client.InNamespace("default"), client.GracePeriodSeconds(0))).To(Succeed())
		time.Sleep(time.Second) // for the real scheduler's cache
	}
	t.Logf("%d of %d Pods were refused", refused, *podCount)
	real.Expect(refused).To(BeNumerically("~", *podCount/2, *podCount*2/5))
}

func (u user) createSchedulerNodes() {
	for i, node := range schedulerNodes {
		u.create(fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: n%d, labels: {host: n%[1]d, %s}},
			status: {capacity: {cpu: %s, memory: 4Gi, pods: 3}}}`, i, node.labels, node.cpu))
		u.do(edit(fmt.Sprint("v1 Node n", i), `{spec: {taints: null}}`))
		u.do(edit(fmt.Sprint("v1 Node n", i), `{spec: {`+node.spec+`}}`))
	}
}

// offer creates a Pod, and returns its node or else why it has none.
func (u user) offer(pod, name string) (node, why string) {
	u.create(strings.Replace(pod, "NODE", "", 1))
	u.Eventually(func() string {
		node, why = u.placement(name)
		return node + why
	}, 3*time.Minute, 20*time.Millisecond).ShouldNot(BeEmpty())
	return node, why
}

func (u user) placement(name string) (node, why string) {
	var pod corev1.Pod
	u.Expect(u.api.Get(u.ctx, client.ObjectKey{Namespace: u.namespace, Name: name}, &pod)).To(Succeed())
	if i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable }); i >= 0 {
		why, _, _ = strings.Cut(pod.Status.Conditions[i].Message, ". ") // what follows is about preemption and devices
	}
	return pod.Spec.NodeName, strings.TrimSuffix(why, ".")
}

func simulatedRefusal(t *testing.T, placed []string, pod, name string) (why string) {
	inCluster(t, builtin.Config{Enable: []string{"scheduler-constraints"}, Disabled: []string{"nodes", "kubelet"}}, func(c *cluster) {
		c.createSchedulerNodes()
		for _, other := range append(slices.Clip(placed), strings.Replace(pod, "NODE", "", 1)) {
			c.create(other)
		}
		c.settle()
		_, why = c.placement(name)
	})
	return why
}
