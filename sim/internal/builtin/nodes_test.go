package builtin_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim/internal/builtin"
)

// annotate removes the annotation if the value is empty.
func (u user) annotate(node, name, value string) {
	u.patch("v1 Node "+node, strings.Replace(fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}}}`, name, value), `""`, "null", 1))
}

func (u user) taints(node string) (taints []string) {
	for _, taint := range items(u.get("v1 Node "+node), "spec.taints") {
		taints = append(taints, fmt.Sprint(field(taint, "key"), ":", field(taint, "effect")))
	}
	return taints
}

// withDisk returns a StatefulSet of one Pod with a claim.
func withDisk() string {
	return workload("StatefulSet", `volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],`, "")
}

func TestPodsOfALostNodeAreStuckUntilItReturns(t *testing.T) {
	inCluster(t, builtin.Config{}, func(c *cluster) {
		c.create(withDisk())
		c.settle()
		c.annotate("node-1", builtin.MachineAnnotation, builtin.MachineUnreachable)
		c.set.StartNodeControllers(builtin.NodeLifecycle, builtin.TaintEviction)
		c.Expect(c.set.Due()).To(BeTrue())
		c.pass(49 * time.Second)
		c.Expect(c.taints("node-1")).To(BeEmpty())
		c.pass(5 * time.Minute)
		c.Expect(c.taints("node-1")).To(ConsistOf("node.kubernetes.io/unreachable:NoSchedule", "node.kubernetes.io/unreachable:NoExecute"))
		c.Expect(c.lines("v1 Pod")).To(ConsistOf(HavePrefix("Pod web-0 nodeName=node-1 phase=Running")))
		c.Expect(field(c.get("apps/v1 StatefulSet web"), "status.readyReplicas")).To(BeNil())
		c.advance(time.Hour)
		c.Expect(c.lines("v1 Pod")).To(ConsistOf(HavePrefix("Pod web-0 terminating nodeName=node-1 phase=Running")))
		c.Expect(c.text("v1 Pod web-0", "status.conditions")).To(ContainSubstring("DeletionByTaintManager"))

		c.annotate("node-1", builtin.MachineAnnotation, "")
		c.settle()
		c.Expect(c.taints("node-1")).To(BeEmpty())
		c.Expect(c.lines("v1 Pod")).To(ConsistOf(MatchRegexp("Pod web-0 nodeName=.* Ready ")))
	})
}

func TestShortLossEvictsNothing(t *testing.T) {
	inCluster(t, everything, func(c *cluster) {
		c.create(workload("StatefulSet", "", ""))
		c.settle()
		uid := c.get("v1 Pod web-0").GetUID()
		for range 2 {
			c.annotate("node-1", builtin.MachineAnnotation, builtin.MachineUnreachable)
			c.pass(4 * time.Minute)
			c.annotate("node-1", builtin.MachineAnnotation, "")
			c.settle()
		}
		c.Expect(c.get("v1 Pod web-0").GetUID()).To(Equal(uid))
		c.Expect(describe(c.get("v1 Pod web-0"))).To(ContainSubstring(" Ready "))
	})
}

func TestPodAndDiskLeaveANodeThatIsGivenUp(t *testing.T) {
	for name, giveUp := range map[string]func(*cluster){
		"the machine is deleted": func(c *cluster) { c.annotate("node-1", builtin.MachineAnnotation, "deleted") },
		"it is out of service": func(c *cluster) {
			c.patch("v1 Node node-1", `{"spec":{"taints":[{"key":"node.kubernetes.io/out-of-service","effect":"NoExecute"}]}}`)
		},
	} {
		inCluster(t, everything, func(c *cluster) {
			c.create(withDisk())
			c.settle()
			c.annotate("node-1", builtin.MachineAnnotation, builtin.MachineUnreachable)
			c.settle()
			giveUp(c)
			c.pass(time.Second)
			for c.move() {
				c.Expect(len(c.list("storage.k8s.io/v1 VolumeAttachment"))).To(BeNumerically("<", 2), name)
			}
			c.Expect(c.lines("v1 Pod")).To(ConsistOf(MatchRegexp("Pod web-0 nodeName=node-2 .* Ready ")), name)
			c.Expect(c.lines("storage.k8s.io/v1 VolumeAttachment")).To(ConsistOf(ContainSubstring("nodeName=node-2")), name)
		})
	}
}

func TestNothingIsEvictedWhileEveryNodeIsDown(t *testing.T) {
	inCluster(t, builtin.Config{Enable: everything.Enable, Nodes: 1}, func(c *cluster) {
		c.create(workload("StatefulSet", "", ""))
		c.settle()
		notReady := client.RawPatch(types.MergePatchType, []byte(`{"status":{"conditions":[{"type":"Ready","status":"False"}]}}`))
		c.Expect(c.api.Status().Patch(c.ctx, c.object("v1 Node node-1"), notReady)).To(Succeed())
		c.settle()
		c.Expect(c.taints("node-1")).To(ConsistOf("node.kubernetes.io/not-ready:NoSchedule"))
		c.create(`{apiVersion: v1, kind: Node, metadata: {name: spare}}`)
		c.settle()
		c.Expect(describe(c.get("v1 Pod web-0"))).To(ContainSubstring("terminating"))
	})
}

func TestTaintEvictsEachPodWhenItsTolerationEnds(t *testing.T) {
	inCluster(t, everything, func(c *cluster) {
		for name, toleration := range map[string]string{"at-once": "key: other", "later": "key: a, effect: NoExecute, tolerationSeconds: 60", "never": "key: a"} {
			c.create(fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {tolerations: [{operator: Exists, %s}], containers: [{name: main, image: v1}]}}`, name, toleration))
		}
		c.settle()
		c.patch("v1 Node node-1", `{"spec":{"taints":[{"key":"a","effect":"NoExecute"}]}}`)
		c.pass(59 * time.Second)
		c.Expect(c.lines("v1 Pod")).To(ConsistOf(HavePrefix("Pod later nodeName"), HavePrefix("Pod never nodeName")))
		c.settle()
		c.Expect(c.lines("v1 Pod")).To(ConsistOf(HavePrefix("Pod never nodeName")))
	})
}

func TestDrainKeepsToBudgets(t *testing.T) {
	inCluster(t, everything, func(c *cluster) {
		c.create(workload("Deployment", "replicas: 2,", ""))
		c.create(`{apiVersion: v1, kind: Pod, metadata: {name: bare}, spec: {containers: [{name: main, image: v1}]}}`)
		c.create(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 2, selector: {matchLabels: {app: web}}}}`)
		c.settle()
		c.annotate("node-1", builtin.DrainAnnotation, "true")
		c.settle()
		c.Expect(c.lines("v1 Pod")).To(HaveEach(ContainSubstring("nodeName=node-1")))

		c.patch("policy/v1 PodDisruptionBudget web", `{"spec":{"minAvailable":1}}`)
		for c.move() {
			c.Expect(field(c.get("apps/v1 Deployment web"), "status.readyReplicas")).NotTo(BeNil())
		}
		c.Expect(c.lines("v1 Pod")).To(ConsistOf(HavePrefix("Pod bare nodeName=node-1"), ContainSubstring("node-2"), ContainSubstring("node-2")))
		c.annotate("node-1", builtin.DrainAnnotation, "")
		c.settle()
		c.Expect(c.taints("node-1")).To(BeEmpty())
	})
}

func TestCloudInitializesANewNode(t *testing.T) {
	const name = "v1 Node new"
	inCluster(t, everything, func(c *cluster) {
		c.create(`{apiVersion: v1, kind: Node, metadata: {name: new}, spec: {taints: [{key: node.cloudprovider.kubernetes.io/uninitialized, effect: NoSchedule}]}}`)
		c.pass(4 * time.Second)
		c.Expect(c.taints("new")).To(HaveLen(1))
		c.settle()
		c.Expect(c.text(name, "spec")).To(MatchRegexp(`^map.podCIDR:10\S+/24 podCIDRs:\S+ providerID:reconsim://new.$`))
		c.Expect(c.text(name, "status.addresses")).To(And(ContainSubstring("InternalIP"), ContainSubstring("ExternalIP")))
		c.Expect(describe(c.get(name))).To(ContainSubstring("NetworkUnavailable=False(RouteCreated)"))
	})
}

func TestConstraintsLeavePodsUnschedulableUntilThereIsRoom(t *testing.T) {
	const selector = "labelSelector: {matchLabels: {app: web}}, topologyKey: kubernetes.io/hostname"
	for why, spec := range map[string]string{
		"3 Insufficient cpu":                             "resources: {requests: {cpu: 40}},",
		"3 node(s) didn't have free ports":               "initContainers: [{name: side, image: v1, restartPolicy: Always, ports: [{containerPort: 80, hostPort: 80}]}],",
		"3 node(s) didn't match pod anti-affinity rules": "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{" + selector + "}]}},",
		"3 node(s) didn't match pod topology spread":     "topologySpreadConstraints: [{maxSkew: 1, minDomains: 4, whenUnsatisfiable: DoNotSchedule, " + selector + "}],",
	} {
		inCluster(t, everything, func(c *cluster) {
			c.create(workload("StatefulSet", "replicas: 4,", spec))
			c.settle()
			c.Expect(c.text("v1 Pod web-3", "status.conditions")).To(ContainSubstring("0/3 nodes are available: " + why))
			c.patch("apps/v1 StatefulSet web", `{"spec":{"ordinals":{"start":1},"replicas":3}}`)
			c.delete("v1 Pod web-0", background)
			c.settle()
			c.Expect(describe(c.get("v1 Pod web-3"))).To(ContainSubstring("nodeName=node-1 phase=Running"), why)
		})
	}
}

func TestPodWaitsForThePodThatAttractsIt(t *testing.T) {
	inCluster(t, everything, func(c *cluster) {
		c.create(workload("StatefulSet", "", `affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
			{labelSelector: {matchLabels: {app: db}}, topologyKey: topology.kubernetes.io/zone}]}},`))
		c.settle()
		c.Expect(describe(c.get("v1 Pod web-0"))).To(ContainSubstring("Unschedulable"))
		c.create(`{apiVersion: v1, kind: Pod, metadata: {name: db, labels: {app: db}}, spec: {nodeName: node-3, containers: [{name: main, image: v1}]}}`)
		c.settle()
		c.Expect(describe(c.get("v1 Pod web-0"))).To(ContainSubstring("nodeName=node-3"))
	})
}
