//go:build conformance

package builtin_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A mirror follows the real control plane by watches, which costs it far less than lists would.
type mirror struct {
	mu      sync.Mutex
	objects map[string]map[types.UID]*unstructured.Unstructured // by story
	changed map[string]time.Time
}

func newMirror(t *testing.T, config *rest.Config) *mirror {
	g, m := NewWithT(t), &mirror{objects: map[string]map[types.UID]*unstructured.Unstructured{}, changed: map[string]time.Time{}}
	config = rest.CopyConfig(config)
	config.WarningHandler = rest.NoWarnings{}
	informers := dynamicinformer.NewDynamicSharedInformerFactory(dynamic.NewForConfigOrDie(config), 0)
	for _, kind := range storyKinds {
		apiVersion, kind, _ := strings.Cut(kind, " ")
		gvk := schema.FromAPIVersionAndKind(apiVersion, kind)
		mapping, err := mapper.RESTMapping(gvk.GroupKind(), gvk.Version)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(informers.ForResource(mapping.Resource).Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc:    func(obj any) { m.note(obj, true) },
			UpdateFunc: func(_, obj any) { m.note(obj, true) },
			DeleteFunc: func(obj any) { m.note(obj, false) },
		})).NotTo(BeNil())
	}
	informers.Start(t.Context().Done())
	informers.WaitForCacheSync(t.Context().Done())
	return m
}

func (m *mirror) note(event any, exists bool) {
	if last, ok := event.(cache.DeletedFinalStateUnknown); ok {
		event = last.Obj
	}
	obj := event.(*unstructured.Unstructured)
	story := storyOf(obj)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.objects[story] == nil {
		m.objects[story] = map[types.UID]*unstructured.Unstructured{}
	}
	if m.changed[story], m.objects[story][obj.GetUID()] = time.Now(), obj; !exists {
		delete(m.objects[story], obj.GetUID())
	}
}

// look returns the objects of a story, and when they last changed.
func (m *mirror) look(story string) (state, time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Values(m.objects[story])), m.changed[story]
}

var addresses atomic.Int32

// actAsNodes does for the real control plane the least that a scheduler and a kubelet must. A write
// that loses a race is made again when the change that won is seen.
func (u user) actAsNodes(objects state) {
	for _, obj := range objects {
		var pod corev1.Pod
		if obj.GetKind() != "Pod" {
			continue
		}
		u.Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &pod)).To(Succeed())
		switch ended := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed; {
		case pod.Spec.NodeName == "" && awaitsClaim(&pod, objects):
		case pod.Spec.NodeName == "":
			_ = u.api.SubResource("binding").Create(u.ctx, &pod, &corev1.Binding{Target: corev1.ObjectReference{Name: nodeFor(&pod)}})
		case *u.kubeletStands:
		case ended && ptr.Deref(pod.DeletionGracePeriodSeconds, 0) > 0:
			_ = u.api.Delete(u.ctx, &pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID})
		case !ended && runContainers(&pod):
			_ = u.api.Status().Update(u.ctx, &pod, client.FieldOwner("kubelet"))
		}
	}
}

func awaitsClaim(pod *corev1.Pod, objects state) bool {
	return slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool {
		return volume.PersistentVolumeClaim != nil && !slices.ContainsFunc(objects, func(obj *unstructured.Unstructured) bool {
			return obj.GetName() == volume.PersistentVolumeClaim.ClaimName && field(obj, "status.phase") == "Bound" && obj.GetDeletionTimestamp() == nil
		})
	})
}

// resync makes the real controllers look at a story's objects of some kinds again, by a write that
// leaves no trace. They miss some changes until their own resync, which takes hours.
func (u user) resync(objects state, kinds ...string) {
	for _, obj := range objects {
		if slices.Contains(kinds, obj.GetKind()) {
			for _, value := range []string{`"now"`, "null"} {
				u.patch(obj.GetAPIVersion()+" "+obj.GetKind()+" "+obj.GetName(), `{"metadata":{"labels":{"resync":`+value+`}}}`)
				time.Sleep(reachedAfter) // or the second write would make the controller's own conflict
			}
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
		n := addresses.Add(1)
		pod.Status.Phase, pod.Status.PodIP = corev1.PodRunning, fmt.Sprintf("10.%d.%d.1", n/256, n%256)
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
