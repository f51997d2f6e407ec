package bugs

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// LostDeadline counts a Pod as available once it has been ready for minReadySeconds,
// and asks for a delayed pass when a Pod turns ready. The queue keeps only the earliest
// deadline of a key, so a later one is lost, and the pass that comes too soon sets no
// other. The fix has each pass ask for the next.
//
// From Kubernetes' ReplicaSet controller, https://github.com/kubernetes/kubernetes/issues/108266.
func LostDeadline(ctx context.Context, config *rest.Config, variant Variant) error {
	kube, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	loop, err := newWidgetLoop(ctx, config)
	if err != nil {
		return err
	}
	pods := informers.NewSharedInformerFactory(kube, 0).Core().V1().Pods()
	r := &lostDeadline{loop, kube, pods.Lister(), variant}
	if _, err := pods.Informer().AddEventHandler(r); err != nil {
		return err
	}
	return loop.run(ctx, r.sync, pods.Informer())
}

const minReadyAnnotation = "example.com/min-ready"

type lostDeadline struct {
	*widgetLoop
	kube    kubernetes.Interface
	pods    corelisters.PodLister
	variant Variant
}

func (r *lostDeadline) OnAdd(obj any, _ bool) { r.OnUpdate(&corev1.Pod{}, obj) }

func (r *lostDeadline) OnUpdate(old, obj any) {
	pod := obj.(*corev1.Pod)
	r.queue.Add(widgetOf(pod))
	if at := availableAt(pod); !at.IsZero() && !at.Equal(availableAt(old.(*corev1.Pod))) {
		r.queue.AddAfter(widgetOf(pod), time.Until(at))
	}
}

func (r *lostDeadline) OnDelete(obj any) {
	if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
		obj = tombstone.Obj
	}
	r.queue.Add(widgetOf(obj.(*corev1.Pod)))
}

func (r *lostDeadline) sync(ctx context.Context, cached *unstructured.Unstructured) error {
	w := &apis.Widget{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(cached.Object, w); err != nil {
		return err
	}
	var available int32
	for ordinal := range w.Spec.Replicas {
		pod, err := r.pod(ctx, w, fmt.Sprintf("%s-%d", w.Name, ordinal))
		if err != nil {
			return err
		}
		switch at := availableAt(pod); {
		case at.IsZero():
		case !at.After(time.Now()):
			available++
		case r.variant == Fixed:
			r.queue.AddAfter(widgetOf(pod), time.Until(at))
		}
	}
	return r.report(ctx, w, available)
}

// pod returns the Widget's Pod of that name, which it creates if there is none.
func (r *lostDeadline) pod(ctx context.Context, w *apis.Widget, name string) (*corev1.Pod, error) {
	if pod, err := r.pods.Pods(w.Namespace).Get(name); !apierrors.IsNotFound(err) {
		return pod, err
	}
	pod := &corev1.Pod{ObjectMeta: childMeta(w, name), Spec: podSpec()}
	pod.Annotations = map[string]string{minReadyAnnotation: fmt.Sprintf("%ds", w.Spec.MinReadySeconds)}
	return r.kube.CoreV1().Pods(w.Namespace).Create(ctx, pod, metav1.CreateOptions{})
}

func (r *lostDeadline) report(ctx context.Context, w *apis.Widget, available int32) error {
	if w.Status.Replicas == available {
		return nil
	}
	patch := fmt.Appendf(nil, `{"status":{"replicas":%d}}`, available)
	_, err := r.client.Namespace(w.Namespace).Patch(ctx, w.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	return err
}

func widgetOf(pod *corev1.Pod) cache.ObjectName {
	return cache.NewObjectName(pod.Namespace, pod.Labels[WidgetLabel])
}

// availableAt is zero for a Pod that is not ready.
func availableAt(pod *corev1.Pod) time.Time {
	minReady, _ := time.ParseDuration(pod.Annotations[minReadyAnnotation])
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue && pod.DeletionTimestamp == nil {
			return condition.LastTransitionTime.Add(minReady)
		}
	}
	return time.Time{}
}
