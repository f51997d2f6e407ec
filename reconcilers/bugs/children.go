package bugs

import (
	"context"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
)

const (
	// WidgetLabel is on every child, and holds its Widget's name.
	WidgetLabel = "example.com/widget"
	finalizer   = "example.com/cleanup"
)

func childLabels(w *apis.Widget) labels.Set {
	return labels.Set{WidgetLabel: w.Name}
}

func childMeta(w *apis.Widget, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace:       w.Namespace,
		Name:            name,
		Labels:          childLabels(w),
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(w, apis.GroupVersion.WithKind("Widget"))},
	}
}

func generatedMeta(w *apis.Widget) metav1.ObjectMeta {
	meta := childMeta(w, "")
	meta.GenerateName = w.Name + "-"
	return meta
}

func podSpec() corev1.PodSpec {
	return corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "busybox:1.37"}}}
}

func podTemplate(w *apis.Widget) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: childLabels(w)}, Spec: podSpec()}
}

func newConfigMap(w *apis.Widget) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: childMeta(w, w.Name), Data: map[string]string{"value": w.Spec.Value}}
}

func newDeployment(w *apis.Widget) *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: childMeta(w, w.Name), Spec: appsv1.DeploymentSpec{
		Replicas: ptr.To(w.Spec.Replicas),
		Selector: &metav1.LabelSelector{MatchLabels: childLabels(w)},
		Template: podTemplate(w),
	}}
}

// newStatefulSet gives each Pod a claim if the Widget asks for storage.
func newStatefulSet(w *apis.Widget) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{ObjectMeta: childMeta(w, w.Name), Spec: appsv1.StatefulSetSpec{
		Replicas: ptr.To(w.Spec.Replicas),
		Selector: &metav1.LabelSelector{MatchLabels: childLabels(w)},
		Template: podTemplate(w),
	}}
	if w.Spec.Storage != "" {
		set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{claimTemplate(w)}
	}
	return set
}

func claimTemplate(w *apis.Widget) corev1.PersistentVolumeClaim {
	return corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: "data", Labels: childLabels(w)},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources: corev1.VolumeResourceRequirements{
				Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(w.Spec.Storage)},
			},
		},
	}
}

// createIfMissing creates the child unless the cache or the server has one of its name.
func createIfMissing(ctx context.Context, c client.Client, child client.Object) error {
	err := c.Get(ctx, client.ObjectKeyFromObject(child), child)
	if err == nil || client.IgnoreNotFound(err) != nil {
		return err
	}
	return client.IgnoreAlreadyExists(c.Create(ctx, child))
}

// livePods lists the Widget's own Pods, less those that are being deleted.
func livePods(ctx context.Context, c client.Reader, w *apis.Widget) (pods []*corev1.Pod, err error) {
	var list corev1.PodList
	err = c.List(ctx, &list, client.InNamespace(w.Namespace), client.MatchingLabels(childLabels(w)))
	for i := range list.Items {
		if pod := &list.Items[i]; metav1.IsControlledBy(pod, w) && pod.DeletionTimestamp == nil {
			pods = append(pods, pod)
		}
	}
	return pods, err
}

// deleteSurplus deletes the Pods beyond the Widget's replicas, by order of name.
func deleteSurplus(ctx context.Context, c client.Writer, w *apis.Widget, pods []*corev1.Pod) error {
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	for _, pod := range pods[min(len(pods), int(w.Spec.Replicas)):] {
		if err := c.Delete(ctx, pod); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
