package bugs

import (
	"context"
	"errors"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// MissedTermination deletes a departing Pod's claim only if a pass happens to see
// the Pod terminating. If the cache takes in the Pod's removal first, no pass does.
// The fix holds each Pod with a finalizer until its claim is dealt with, and lets the claims go with a Widget that is deleted.
//
// From Instaclustr's cassandra-operator, https://github.com/instaclustr/cassandra-operator/issues/398.
func MissedTermination(mgr ctrl.Manager, variant Variant) error {
	r := missedTermination{mgr.GetClient(), variant}
	return errors.Join(
		ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).Owns(&appsv1.StatefulSet{}).Complete(eachWidget(mgr, r.scale)),
		ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{}).Complete(reconcile.AsReconciler(r.Client, r)),
	)
}

type missedTermination struct {
	client.Client
	variant Variant
}

func (r missedTermination) scale(ctx context.Context, w *apis.Widget) error {
	set := newStatefulSet(w)
	if r.variant == Fixed {
		set.Spec.Template.Finalizers = []string{finalizer}
		set.Spec.PersistentVolumeClaimRetentionPolicy = &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{WhenDeleted: appsv1.DeletePersistentVolumeClaimRetentionPolicyType}
	}
	_, err := ctrl.CreateOrUpdate(ctx, r, set, func() error {
		set.Spec.Replicas = &w.Spec.Replicas
		return nil
	})
	return err
}

func (r missedTermination) Reconcile(ctx context.Context, pod *corev1.Pod) (ctrl.Result, error) {
	if pod.DeletionTimestamp == nil || pod.Labels[WidgetLabel] == "" {
		return ctrl.Result{}, nil
	}
	if err := r.deleteClaimIfScaledAway(ctx, pod); client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, release(ctx, r, pod)
}

func (r missedTermination) deleteClaimIfScaledAway(ctx context.Context, pod *corev1.Pod) error {
	w := &apis.Widget{}
	if err := r.Get(ctx, types.NamespacedName{Namespace: pod.Namespace, Name: pod.Labels[WidgetLabel]}, w); err != nil {
		return err
	}
	ordinal, err := strconv.Atoi(strings.TrimPrefix(pod.Name, w.Name+"-"))
	if err != nil || ordinal < int(w.Spec.Replicas) {
		return err
	}
	return r.Delete(ctx, &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: "data-" + pod.Name}})
}
