//go:build conformance

package builtin_test

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/controlplane"
	"github.com/reconsim/reconsim/sim/internal/builtin"
)

// TestStoriesEndAsOnTheRealControlPlane compares whole objects after every step of every story.
func TestStoriesEndAsOnTheRealControlPlane(t *testing.T) {
	g := NewWithT(t)
	plane, err := controlplane.Start(controlplane.Options{ControllerManager: true})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(plane.Stop()).To(Succeed()) })
	copyNodes(t, newUser(t, plane.Config, ""))

	var stories sync.WaitGroup
	for _, s := range loadStories(t) {
		if s.Unjudged == "" {
			simulated := s.play(t, 1)
			stories.Go(func() {
				t.Run(s.name, func(t *testing.T) { judge(newUser(t, plane.Config, s.name), s, simulated) })
			})
		}
	}
	stories.Wait()
}

func copyNodes(t *testing.T, admin user) {
	var nodes corev1.NodeList
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, builtin.Config{})
		c.Expect(c.api.List(c.ctx, &nodes)).To(Succeed())
	})
	for _, node := range nodes.Items {
		node.ObjectMeta = metav1.ObjectMeta{Name: node.Name, Labels: node.Labels}
		admin.Expect(admin.api.Create(admin.ctx, &node)).To(Succeed())
		admin.patch("v1 Node "+node.Name, `{"spec":{"taints":null}}`)
	}
}

func judge(u user, s story, simulated []state) {
	u.createNamespace()
	u.Eventually(u.list, 3*time.Minute, 200*time.Millisecond).WithArguments("v1 ServiceAccount").ShouldNot(BeEmpty())
	for i, step := range s.Steps {
		u.do(step)
		difference := func() string {
			u.actAsNodes()
			return gocmp.Diff(judged(u.state()), judged(simulated[i]))
		}
		u.Eventually(difference, 3*time.Minute, 400*time.Millisecond).Should(BeEmpty(), "%s (-real +simulated)", step.Say)
		u.Consistently(difference, time.Second, 500*time.Millisecond).Should(BeEmpty(), "%s, a moment later (-real +simulated)", step.Say)
	}
}

// judged drops what the stand-in for the nodes writes, and what the real controllers leave to chance.
func judged(s state) (objects []map[string]any) {
	for _, obj := range s {
		obj = obj.DeepCopy()
		switch obj.GetKind() {
		case "Pod":
			obj.Object["status"] = field(obj, "status.phase")
			obj.SetManagedFields(slices.DeleteFunc(obj.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Manager == "kube-scheduler" }))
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
	return objects
}

func sortItems(parent map[string]any, name string) {
	list, _ := parent[name].([]any)
	slices.SortFunc(list, func(a, b any) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}

var addresses atomic.Int32

// actAsNodes does for the real control plane the least that a scheduler and a kubelet must. A write
// that loses a race is made again on the next call.
func (u user) actAsNodes() {
	var pods corev1.PodList
	u.Expect(u.api.List(u.ctx, &pods, client.InNamespace(u.namespace))).To(Succeed())
	for _, pod := range pods.Items {
		ended := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		switch {
		case pod.Spec.NodeName == "":
			_ = u.api.SubResource("binding").Create(u.ctx, &pod, &corev1.Binding{Target: corev1.ObjectReference{Name: nodeFor(&pod)}})
		case ended && pod.DeletionTimestamp != nil:
			_ = u.api.Delete(u.ctx, &pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID})
		case !ended && runContainers(&pod):
			_ = u.api.Status().Update(u.ctx, &pod, client.FieldOwner("kubelet"))
		}
	}
}

func nodeFor(pod *corev1.Pod) string {
	if affinity := pod.Spec.Affinity; affinity != nil {
		return affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0].MatchFields[0].Values[0]
	}
	index := cmp.Or(pod.Labels["apps.kubernetes.io/pod-index"], pod.Labels["batch.kubernetes.io/job-completion-index"], "0")
	return fmt.Sprintf("node-%d", (index[0]-'0')%3+1)
}

// runContainers takes a Pod one step further, as its image says, and returns false if there is none.
func runContainers(pod *corev1.Pod) bool {
	container, first := pod.Spec.Containers[0], pod.Labels["batch.kubernetes.io/job-completion-index"] == "0"
	exit := func(phase corev1.PodPhase, code int32) {
		pod.Status.Phase, pod.Status.Conditions = phase, nil
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: container.Name, Image: container.Image, State: corev1.ContainerState{
			Terminated: &corev1.ContainerStateTerminated{ExitCode: code, FinishedAt: metav1.Now()},
		}}}
	}
	switch image := container.Image; {
	case pod.DeletionTimestamp != nil:
		exit(corev1.PodFailed, 143)
	case pod.Status.Phase == corev1.PodPending:
		pod.Status.Phase, pod.Status.PodIP = corev1.PodRunning, fmt.Sprintf("10.0.%d.1", addresses.Add(1))
		if image != "never-ready" {
			pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}}
		}
	case pod.Labels["job-name"] == "" || image == "runs" || image == "first-succeeds" && !first:
		return false
	case image == "fails" || image == "first-fails" && first:
		exit(corev1.PodFailed, 42)
	default:
		exit(corev1.PodSucceeded, 0)
	}
	return true
}
