//go:build conformance

package builtin_test

import (
	"cmp"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/fixtures/controlplane"
	"github.com/reconsim/reconsim/sim/internal/builtin"
)

var (
	firstSeed      = flag.Int("seed", 0, "the seed of the first generated story")
	generatedCount = flag.Int("stories", 18, "how many stories to generate")
)

const (
	// atOnce is how many stories are played at a time. They mostly wait.
	atOnce = 40
	tries  = 3
	// A state counts as reached once it has lasted for longer than the Job controller gathers changes.
	reachedAfter = 1500 * time.Millisecond
	// A different one is resynced, and later final, once it has outlasted the real Pod collector's period.
	patience = 25 * time.Second
	// A namespace's deletion backs off for longer.
	stepLimit = 3 * time.Minute
)

func startRealCluster(t *testing.T, options controlplane.Options) *controlplane.ControlPlane {
	plane, err := controlplane.Start(options)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { NewWithT(t).Expect(plane.Stop()).To(Succeed()) })
	return plane
}

// TestStoriesEndAsOnTheRealControlPlane compares whole objects after every step of every story. The
// real controllers race, so a story that differs is played again, and fails if it differs each time.
func TestStoriesEndAsOnTheRealControlPlane(t *testing.T) {
	plane := startRealCluster(t, controlplane.Options{ControllerManager: true})
	copyNodes(t, newUser(t, plane.Config, ""))
	real := newMirror(t, plane.Config)

	var playing sync.WaitGroup
	turns := make(chan struct{}, atOnce)
	judge := func(name string, load func(*testing.T) (story, []state)) {
		turns <- struct{}{}
		playing.Go(func() {
			defer func() { <-turns }()
			t.Run(name, func(t *testing.T) {
				s, simulated := load(t)
				for try := 1; ; try++ {
					difference := real.difference(newUser(t, plane.Config, s.name), s, simulated)
					if difference == "" {
						return
					}
					if try == tries {
						t.Fatalf("It differs at %s\n%s", difference, s)
					}
					t.Logf("Try %d differed at %s", try, difference)
					s.name += "-again"
					simulated = s.play(t, 1)
				}
			})
		})
	}
	for _, s := range loadStories(t) {
		if s.Unjudged == "" {
			judge(s.name, func(t *testing.T) (story, []state) { return s, s.play(t, 1) })
		}
	}
	for seed := *firstSeed; seed < *firstSeed+*generatedCount; seed++ {
		judge(fmt.Sprint("generated-", seed), func(t *testing.T) (story, []state) { return generate(t, seed) })
	}
	playing.Wait()
}

func copyNodes(t *testing.T, admin user) {
	var nodes corev1.NodeList
	inCluster(t, builtin.Config{}, func(c *cluster) { c.Expect(c.api.List(c.ctx, &nodes)).To(Succeed()) })
	for _, node := range nodes.Items {
		node.ObjectMeta = metav1.ObjectMeta{Name: node.Name, Labels: node.Labels}
		admin.Expect(admin.api.Create(admin.ctx, &node)).To(Succeed())
		admin.patch("v1 Node "+node.Name, `{"spec":{"taints":null}}`)
	}
}

// difference plays a story, and returns the first step after which the states differ, with how.
func (m *mirror) difference(u user, s story, simulated []state) string {
	u.createNamespace()
	u.Eventually(u.list, 3*time.Minute, 200*time.Millisecond).WithArguments("v1 ServiceAccount").ShouldNot(BeEmpty())
	for i, step := range s.Steps {
		if !u.try(step) {
			return fmt.Sprintf("step %d, %s: it was refused", i+1, step.Say)
		}
		if difference := m.await(u, judged(simulated[i])); difference != "" {
			return fmt.Sprintf("step %d, %s (-real +simulated):\n%s", i+1, step.Say, difference)
		}
	}
	return ""
}

// await stands in for the nodes until a story's objects are as wanted, or else returns how they differ.
func (m *mirror) await(u user, want []map[string]any) string {
	var seen, quiet time.Time
	var got []map[string]any
	var compared, alike, resynced bool
	for began := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		objects, changed := m.look(u.namespace)
		switch {
		case time.Since(began) > stepLimit:
			return "It is not reached in time.\n" + gocmp.Diff(judged(u.masked(objects)), want)
		case !changed.Equal(seen):
			u.actAsNodes(objects)
			seen, quiet, compared = changed, time.Now(), false
		case time.Since(quiet) < reachedAfter:
		case !compared:
			got = judged(u.masked(objects))
			compared, alike = true, reflect.DeepEqual(got, want)
		case alike:
			return ""
		case time.Since(quiet) < patience || slices.ContainsFunc(objects, isEndingNamespace):
		case resynced:
			return gocmp.Diff(got, want)
		default:
			u.resync(objects, "Deployment", "StatefulSet", "Service")
			// Both sides leave a budget alone when only its workload is resized, so one that agrees is not woken.
			if !reflect.DeepEqual(budgets(got), budgets(want)) {
				u.resync(objects, "PodDisruptionBudget")
			}
			resynced, quiet = true, time.Now()
		}
	}
}

func budgets(objects []map[string]any) []map[string]any {
	return slices.DeleteFunc(slices.Clone(objects), func(obj map[string]any) bool { return obj["kind"] != "PodDisruptionBudget" })
}

func isEndingNamespace(obj *unstructured.Unstructured) bool {
	return obj.GetKind() == "Namespace" && obj.GetDeletionTimestamp() != nil
}

// judged drops what the stand-in for the nodes writes, and what the real controllers leave to chance.
func judged(s state) (objects []map[string]any) {
	disowned := slices.ContainsFunc(s, func(obj *unstructured.Unstructured) bool {
		return obj.GetKind() == "ControllerRevision" && len(obj.GetOwnerReferences()) == 0
	})
	for _, obj := range s {
		obj = obj.DeepCopy()
		switch obj.GetKind() {
		case "ConfigMap":
			if obj.GetDeletionTimestamp() != nil {
				obj.SetOwnerReferences(nil) // it forgets those of its owners that happen to go before the last
			}
		case "StatefulSet":
			if disowned && obj.GetDeletionTimestamp() != nil {
				delete(obj.Object, "status") // stays as it was when the revision was orphaned
			}
		case "Pod":
			obj.Object["status"] = field(obj, "status.phase")
			obj.SetManagedFields(slices.DeleteFunc(obj.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Subresource == "status" }))
		case "Deployment":
			for _, condition := range items(obj, "status.conditions") {
				if slices.Contains([]any{"NewReplicaSetCreated", "FoundNewReplicaSet", "ReplicaSetUpdated", "DeploymentResumed"}, field(condition, "reason")) {
					condition.Object["reason"], condition.Object["message"], condition.Object["status"] = "under way", "", "" // which one depends on what a sync happens to see
				}
			}
		case "PodDisruptionBudget":
			if conditions := items(obj, "status.conditions"); len(conditions) > 0 && field(conditions[0], "reason") == "SyncFailed" {
				obj.Object["status"] = map[string]any{"failed": field(obj, "status.disruptionsAllowed")} // the rest is left from an earlier sync
			}
		case "EndpointSlice":
			unstructured.RemoveNestedField(obj.Object, "metadata", "generation") // counts the batches
			sortItems(obj.Object, "endpoints")
		case "Endpoints":
			for _, subset := range items(obj, "subsets") {
				sortItems(subset.Object, "addresses")
				sortItems(subset.Object, "notReadyAddresses")
			}
		case "ReplicaSet":
			unstructured.RemoveNestedField(obj.Object, "metadata", "generation") // counts the steps of a rollout
			unstructured.RemoveNestedField(obj.Object, "status", "observedGeneration")
		}
		if status, ok := obj.Object["status"].(map[string]any); ok {
			sortItems(status, "conditions")
		}
		annotations := obj.GetAnnotations()
		delete(annotations, corev1.EndpointsLastChangeTriggerTime) // not modelled
		if len(annotations) == 0 {
			obj.SetAnnotations(nil)
		} else {
			obj.SetAnnotations(annotations)
		}
		sortItems(obj.Object["metadata"].(map[string]any), "managedFields")
		objects = append(objects, obj.Object)
	}
	slices.SortFunc(objects, func(a, b map[string]any) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return objects
}

func sortItems(parent map[string]any, name string) {
	list, _ := parent[name].([]any)
	slices.SortFunc(list, func(a, b any) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}
