package builtin_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"pgregory.net/rapid"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/builtin"
)

// The properties try the same cases in every run, unless -rapid.seed says otherwise.
var _ = flag.Set("rapid.seed", "1")

// workload returns an object of a kind of apps/v1 named web. spec adds fields, each followed by a comma.
func workload(kind, spec, podSpec string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: web}, spec: {%s selector: {matchLabels: {app: web}},
		template: {metadata: {labels: {app: web}}, spec: {%s containers: [{name: main, image: v1}]}}}}`, kind, spec, podSpec)
}

func newImage(image string) string {
	return fmt.Sprintf(`{"spec":{"template":{"spec":{"containers":[{"name":"main","image":%q}]}}}}`, image)
}

func inCluster(t *testing.T, config builtin.Config, test func(*cluster)) {
	synctest.Test(t, func(t *testing.T) { test(newCluster(t, config)) })
}

func TestBadConfigNamesTheFix(t *testing.T) {
	pods := func(b builtin.PodBehavior) builtin.Config { return builtin.Config{Pods: []builtin.PodBehavior{b}} }
	for want, config := range map[string]builtin.Config{
		`no built-in controller "gc": choose from garbage-collector, `: {Disabled: []string{"gc"}},
		`"cron" to enable: give "all", or choose from `:                {Enable: []string{"cron"}},
		"cannot have -1 nodes":                                         {Nodes: -1},
		`Pods[0]: there is no outcome "": choose from`:                 pods(builtin.PodBehavior{}),
		"cannot be negative":                                           pods(builtin.PodBehavior{Outcome: builtin.Fail, After: -1}),
		"256 is not between":                                           pods(builtin.PodBehavior{Outcome: builtin.Fail, ExitCode: 256}),
		"succeed has no exit code":                                     pods(builtin.PodBehavior{Outcome: builtin.Succeed, ExitCode: 1}),
		"remove Times":                                                 pods(builtin.PodBehavior{Outcome: builtin.NeverReady, Times: 1}),
		`"web-[" is malformed`:                                         pods(builtin.PodBehavior{Outcome: builtin.Ready, Name: "web-["}),
	} {
		NewWithT(t).Expect(config.Validate()).To(MatchError(ContainSubstring(want)))
	}
}

func TestNewClusterIsAtRest(t *testing.T) {
	inCluster(t, builtin.Config{Nodes: 2}, func(c *cluster) {
		c.Expect(c.move()).To(BeFalse())
		c.Expect(c.list("v1 Node")).To(HaveLen(2))
		c.Expect(c.list("v1 ServiceAccount")).To(HaveLen(1))
	})
}

func TestEachControllerCanBeSwitchedOff(t *testing.T) {
	needed := []string{"deployment", "replicaset", "nodes", "scheduler", "kubelet"}
	for _, name := range builtin.Names() {
		inCluster(t, builtin.Config{Disabled: []string{name}}, func(c *cluster) {
			c.create(workload("Deployment", "", ""))
			c.settle()
			ready := field(c.get("apps/v1 Deployment web"), "status.readyReplicas") != nil
			c.Expect(ready).To(Equal(!slices.Contains(needed, name)), "without %s", name)
			c.Expect(c.set.Actors()).NotTo(ContainElement(HaveField("Name()", name)))
		})
	}
}

func TestPodTakesTimeToStartAndToStop(t *testing.T) {
	slow := builtin.PodBehavior{Image: "registry.example/*", Outcome: builtin.Ready, After: time.Minute}
	inCluster(t, builtin.Config{Pods: []builtin.PodBehavior{slow}}, func(c *cluster) {
		var life []string
		start := time.Now()
		c.afterWrite = func(change apiserver.Change) {
			pod := change.New.(*corev1.Pod)
			life = append(life, fmt.Sprint(time.Since(start), " ", change.Type, " ", change.By.Manager, " ", pod.Status.Phase, " ", isReady(pod)))
		}
		c.create(`{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: main, image: registry.example/team/app}]}}`)
		c.settle()
		c.delete("v1 Pod p", metav1.DeletePropagationBackground)
		c.settle()
		c.Expect(life).To(HaveExactElements(
			"0s ADDED user Pending false", "0s MODIFIED kube-scheduler Pending false",
			"1s MODIFIED kubelet Running false", "1m1s MODIFIED kubelet Running true",
			"1m1s MODIFIED user Running true", "1m2s MODIFIED kubelet Failed false",
			"1m2s MODIFIED kubelet Failed false" /* the grace period is cut to 0 */, "1m2s DELETED kubelet Failed false"))
	})
}

func isReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func TestRefusedWritesAreRetriedWithoutKeepingTheClusterBusy(t *testing.T) {
	inCluster(t, builtin.Config{}, func(c *cluster) {
		c.create(workload("Deployment", "", "serviceAccountName: late,"))
		c.settle()
		c.Expect(describe(c.get("apps/v1 Deployment web"))).To(ContainSubstring("ReplicaFailure=True(FailedCreate)"))
		c.create(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: late}}`)
		c.advance(time.Minute)
		c.Expect(describe(c.get("apps/v1 Deployment web"))).To(And(ContainSubstring("readyReplicas=1"), Not(ContainSubstring("ReplicaFailure"))))
	})
}

func TestForegroundDeletionOfACycleEnds(t *testing.T) {
	inCluster(t, builtin.Config{}, func(c *cluster) {
		c.create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}`)
		c.create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: b, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: a, blockOwnerDeletion: true}]}}`)
		c.patch("v1 ConfigMap a", fmt.Sprintf(`{"metadata":{"ownerReferences":[{"apiVersion":"v1","kind":"ConfigMap","name":"b","uid":%q,"blockOwnerDeletion":true}]}}`,
			c.get("v1 ConfigMap b").GetUID()))
		c.delete("v1 ConfigMap a", metav1.DeletePropagationForeground)
		c.settle()
		c.Expect(c.list("v1 ConfigMap")).To(BeEmpty())
	})
}

func TestPodsOnAMissingNodeComeToRestAndCanBeDeleted(t *testing.T) {
	inCluster(t, builtin.Config{}, func(c *cluster) {
		c.create(workload("ReplicaSet", "", "nodeName: nowhere,"))
		c.settle()
		c.Expect(describe(c.get("v1 Pod web-*"))).To(ContainSubstring("phase=Pending"))
		c.delete("apps/v1 ReplicaSet web", metav1.DeletePropagationBackground)
		c.settle()
		c.Expect(c.list("v1 Pod")).To(BeEmpty())
	})
}

func TestCollectorFollowsACRDThroughItsLife(t *testing.T) {
	const crd = "apiextensions.k8s.io/v1 CustomResourceDefinition things.example.com"
	inCluster(t, builtin.Config{}, func(c *cluster) {
		c.create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: early, ownerReferences: [{apiVersion: example.com/v1, kind: Thing, name: gone, uid: "1"}]}}`)
		c.settle()
		c.create(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.example.com}, spec: {
			group: example.com, scope: Namespaced, names: {kind: Thing, plural: things},
			versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`)
		c.settle()
		c.Expect(c.list("v1 ConfigMap")).To(BeEmpty(), "the owner is now known to be missing")

		for _, name := range []string{"a", "b"} {
			c.create(`{apiVersion: example.com/v1, kind: Thing, metadata: {name: ` + name + `}}`)
			c.create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: ` + name + `, ownerReferences: [{apiVersion: example.com/v1, kind: Thing, name: ` + name + `}]}}`)
		}
		c.patch(crd, `{"spec":{"names":{"shortNames":["th"]}}}`)
		c.delete("example.com/v1 Thing a", metav1.DeletePropagationBackground)
		c.settle()
		c.Expect(c.list("v1 ConfigMap")).To(HaveLen(1), "an edit of the CRD hides no deletion")

		c.delete(crd, metav1.DeletePropagationBackground)
		c.settle()
		c.Expect(c.list("v1 ConfigMap")).To(BeEmpty(), "the dependents of a deleted kind go too")
	})
}

func TestBudgetCountsByTheScaleOfACustomOwner(t *testing.T) {
	inCluster(t, builtin.Config{}, func(c *cluster) {
		c.create(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.example.com}, spec: {
			group: example.com, scope: Namespaced, names: {kind: Thing, plural: things}, versions: [{name: v1, served: true, storage: true,
			subresources: {scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}},
			schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`)
		c.create(`{apiVersion: example.com/v1, kind: Thing, metadata: {name: a}, spec: {size: 5}}`)
		c.create(`{apiVersion: v1, kind: Pod, metadata: {name: a, ownerReferences: [{apiVersion: example.com/v1, kind: Thing, name: a, controller: true}]},
			spec: {containers: [{name: main, image: v1}]}}`)
		c.create(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {maxUnavailable: 1, selector: {}}}`)
		c.settle()
		c.Expect(field(c.get("policy/v1 PodDisruptionBudget a"), "status.desiredHealthy")).To(BeEquivalentTo(4))
	})
}

func TestReplicaSetsOfOneTemplateAndOneAgeComeToRest(t *testing.T) {
	inCluster(t, builtin.Config{}, func(c *cluster) {
		for _, name := range []string{"web", "twin"} {
			c.create(strings.Replace(workload("ReplicaSet", "", ""), "name: web", "labels: {app: web}, name: "+name, 1))
		}
		c.create(workload("Deployment", "", ""))
		c.afterWrite = func(change apiserver.Change) {
			c.Expect(change.New.GetAnnotations()["deployment.kubernetes.io/revision"]).To(BeElementOf("", "1"))
		}
		c.settle()
		c.Expect(field(c.get("apps/v1 ReplicaSet twin"), "spec.replicas")).To(BeEquivalentTo(1))
		c.Expect(field(c.get("apps/v1 ReplicaSet web"), "spec.replicas")).To(BeEquivalentTo(0))
	})
}

// check is rapid.Check with a fresh cluster for each case. draw runs outside the bubble, and what it returns inside.
func check(t *testing.T, draw func(*rapid.T) func(*cluster)) {
	rapid.Check(t, func(r *rapid.T) {
		config, test := builtin.Config{Seed: rapid.Uint64().Draw(r, "seed")}, draw(r)
		var failure any
		inCluster(t, config, func(c *cluster) {
			defer func() { failure = recover() }()
			c.WithT = NewWithT(t).ConfigureWithFailHandler(func(message string, _ ...int) { panic(message) })
			test(c)
		})
		if failure != nil {
			r.Fatal(failure)
		}
	})
}

func TestRollingUpdateKeepsItsBounds(t *testing.T) {
	check(t, func(r *rapid.T) func(*cluster) {
		replicas, surge := rapid.IntRange(1, 5).Draw(r, "replicas"), rapid.IntRange(0, 2).Draw(r, "surge")
		unavailable := rapid.IntRange(max(0, 1-surge), 2).Draw(r, "unavailable")
		return func(c *cluster) {
			c.create(workload("Deployment", fmt.Sprintf("replicas: %d, strategy: {rollingUpdate: {maxSurge: %d, maxUnavailable: %d}},", replicas, surge, unavailable), ""))
			c.settle()
			c.afterWrite = func(change apiserver.Change) {
				switch change.New.(type) {
				case *appsv1.ReplicaSet:
					c.Expect(total(c, change, func(s *appsv1.ReplicaSet) int { return int(*s.Spec.Replicas) })).To(BeNumerically("<=", replicas+surge))
				case *corev1.Pod:
					c.Expect(total(c, change, serving)).To(BeNumerically(">=", replicas-unavailable))
				}
			}
			c.patch("apps/v1 Deployment web", newImage("v2"))
			c.settle()
			c.Expect(field(c.get("apps/v1 Deployment web"), "status.updatedReplicas")).To(BeEquivalentTo(replicas))
		}
	})
}

func serving(pod *corev1.Pod) int {
	if isReady(pod) && pod.DeletionTimestamp == nil {
		return 1
	}
	return 0
}

// total sums a measure over all objects of the kind that changed.
func total[T any](c *cluster, change apiserver.Change, measure func(T) int) (sum int) {
	for _, obj := range c.server.List(change.Resource, "") {
		sum += measure(obj.(T))
	}
	return sum
}

func TestRacedEditsEndAsTheLastOneSays(t *testing.T) {
	check(t, func(r *rapid.T) func(*cluster) {
		shape := rapid.SampledFrom([][2]string{
			{"Deployment", ""}, {"Deployment", "strategy: {type: Recreate},"}, {"Deployment", "minReadySeconds: 3,"},
			{"StatefulSet", ""}, {"StatefulSet", "podManagementPolicy: Parallel,"},
			{"DaemonSet", ""}, {"DaemonSet", "updateStrategy: {rollingUpdate: {maxSurge: 2, maxUnavailable: 0}},"},
		}).Draw(r, "shape")
		edits := rapid.SliceOfN(rapid.SampledFrom([]string{
			newImage("v1"), newImage("v2"), newImage("v3"), `{"spec":{"replicas":0}}`, `{"spec":{"replicas":2}}`, `{"spec":{"replicas":4}}`,
		}), 1, 4).Draw(r, "edits")
		return func(c *cluster) {
			name := "apps/v1 " + shape[0] + " web"
			c.create(workload(shape[0], shape[1], ""))
			for _, edit := range append(edits, `{"spec":{"replicas":3}}`) {
				for range c.random.IntN(40) {
					c.move()
				}
				c.patch(name, edit)
			}
			c.settle()
			obj, pods := c.get(name), c.list("v1 Pod")
			c.Expect(field(obj, "status.observedGeneration")).To(Equal(obj.GetGeneration()))
			c.Expect(pods).To(HaveLen(3))
			for _, pod := range pods {
				c.Expect(field(items(&pod, "spec.containers")[0], "image")).To(Equal(field(items(obj, "spec.template.spec.containers")[0], "image")))
				c.Expect(describe(&pod)).To(ContainSubstring(" Ready "))
			}
		}
	})
}

// liveAndDie takes a Deployment behind a Service through a rollout and a foreground deletion.
func liveAndDie(c *cluster, replicas int) {
	c.create(`{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}`)
	c.create(workload("Deployment", fmt.Sprintf("replicas: %d,", replicas), ""))
	c.settle()
	c.patch("apps/v1 Deployment web", newImage("v2"))
	c.settle()
	c.delete("apps/v1 Deployment web", metav1.DeletePropagationForeground)
	c.settle()
}

func TestOwnersOfManyPodsAreWrittenSeldom(t *testing.T) {
	inCluster(t, builtin.Config{}, func(c *cluster) {
		removed, others := 0, 0
		c.afterWrite = func(change apiserver.Change) {
			if _, ok := change.New.(*corev1.Pod); !ok {
				others++
			} else if change.Type == watch.Deleted {
				removed++
			}
		}
		liveAndDie(c, 300)
		c.Expect(removed).To(Equal(600))
		c.Expect(others).To(BeNumerically("<", 200))
	})
}

func TestEndpointSlicesHoldEveryPodOnce(t *testing.T) {
	inCluster(t, builtin.Config{}, func(c *cluster) {
		c.create(`{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}`)
		c.create(workload("ReplicaSet", "", ""))
		for _, replicas := range []int{120, 90, 210} {
			c.patch("apps/v1 ReplicaSet web", fmt.Sprintf(`{"spec":{"replicas":%d}}`, replicas))
			c.settle()
			var listed []string
			for _, slice := range c.list("discovery.k8s.io/v1 EndpointSlice") {
				c.Expect(len(items(&slice, "endpoints"))).To(BeNumerically("<=", 100))
				for _, endpoint := range items(&slice, "endpoints") {
					listed = append(listed, fmt.Sprint(field(endpoint, "targetRef.name")))
				}
			}
			c.Expect(listed).To(HaveLen(replicas))
			c.Expect(sets.New(listed...)).To(HaveLen(replicas))
		}
	})
}

func BenchmarkNew(b *testing.B) {
	definitions, err := apiserver.Load(nil, nil)
	NewWithT(b).Expect(err).NotTo(HaveOccurred())
	for b.Loop() {
		builtin.New(apiserver.New(apiserver.Config{Definitions: definitions}), builtin.Config{})
	}
}

// BenchmarkDeployment shows how the cost grows with the number of Pods, the server's share included.
func BenchmarkDeployment(b *testing.B) {
	for _, replicas := range []int{3, 100, 1000, 10000} {
		b.Run(fmt.Sprint(replicas), func(b *testing.B) {
			for b.Loop() {
				synctest.Test(&testing.T{}, func(*testing.T) { liveAndDie(newCluster(b, builtin.Config{}), replicas) })
			}
		})
	}
}
