package host

import (
	"reflect"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/randfill"
)

func TestSameSeesEveryKindOfChange(t *testing.T) {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Labels: map[string]string{"a": "b"}, CreationTimestamp: metav1.Now(),
			ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "m"}},
		},
		Spec: corev1.PodSpec{Priority: ptr.To[int32](1), Overhead: corev1.ResourceList{"cpu": resource.MustParse("1")}},
	}
	for name, change := range map[string]func(*corev1.Pod){
		"a string":         func(p *corev1.Pod) { p.Name = "x" },
		"a bool":           func(p *corev1.Pod) { p.Spec.HostPID = true },
		"a label's value":  func(p *corev1.Pod) { p.Labels["a"] = "c" },
		"a time":           func(p *corev1.Pod) { p.CreationTimestamp.Time = p.CreationTimestamp.Add(time.Second) },
		"an item":          func(p *corev1.Pod) { p.ManagedFields[0].Manager = "n" },
		"a list's length":  func(p *corev1.Pod) { p.ManagedFields = p.ManagedFields[:0] },
		"behind a pointer": func(p *corev1.Pod) { *p.Spec.Priority = 2 },
		"a pointer":        func(p *corev1.Pod) { p.Spec.Priority = nil },
		"a quantity":       func(p *corev1.Pod) { p.Spec.Overhead["cpu"] = resource.MustParse("2") },
		"a key":            func(p *corev1.Pod) { p.Spec.Overhead = corev1.ResourceList{"gpu": p.Spec.Overhead["cpu"]} },
	} {
		t.Run(name, func(t *testing.T) { expectSeen(t, pod, change) })
	}
	expectSeen(t, &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{}, {Args: []string{"a", "b"}}}}}, func(p *corev1.Pod) { p.Spec.Containers[1].Args[1] = "c" })
	expectSeen(t, &runtime.Unknown{Raw: []byte{1, 2}}, func(u *runtime.Unknown) { u.Raw[1] = 3 })
	expectSeen(t, &corev1.Secret{Data: map[string][]byte{"a": {1}}}, func(s *corev1.Secret) { s.Data["a"][0] = 2 })
	untyped := &unstructured.Unstructured{Object: map[string]any{"a": []any{int64(1), nil}}}
	expectSeen(t, untyped, func(u *unstructured.Unstructured) { u.Object["a"].([]any)[0] = "1" })
	expectSeen(t, untyped, func(u *unstructured.Unstructured) { u.Object["a"].([]any)[1] = true })
}

func expectSeen[T runtime.Object](t *testing.T, obj T, change func(T)) {
	t.Helper()
	copied := obj.DeepCopyObject().(T)
	if !same(obj, copied) {
		t.Errorf("a %T differs from its copy", obj)
	}
	if change(copied); same(obj, copied) {
		t.Errorf("a change of a %T was not seen", obj)
	}
}

func TestSameAgreesWithTheLibraryOnRandomObjects(t *testing.T) {
	filler := randfill.NewWithSeed(1).NilChance(0.3).NumElements(0, 2)
	for range 300 {
		var pod, other corev1.Pod
		filler.Fill(&pod)
		filler.Fill(&other)
		copied := pod.DeepCopy()
		if !same(&pod, copied) {
			t.Fatalf("a Pod differs from its copy: %+v", pod)
		}
		for i := range reflect.TypeFor[corev1.PodSpec]().NumField() {
			changed := *copied
			reflect.ValueOf(&changed.Spec).Elem().Field(i).Set(reflect.ValueOf(other.Spec).Field(i))
			if same(&pod, &changed) && !reflect.DeepEqual(&pod, &changed) {
				t.Fatalf("a change of %s was not seen", reflect.TypeFor[corev1.PodSpec]().Field(i).Name)
			}
		}
	}
}
