package habits

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// FilterWithFinalizer passes only changes of generation, and has a finalizer.
// Starting a deletion raises the generation, so that event gets through.
func FilterWithFinalizer(mgr ctrl.Manager) error {
	return manageSpecs(mgr, func(ctx context.Context, w *apis.Widget) (ctrl.Result, error) {
		change := controllerutil.AddFinalizer
		if w.DeletionTimestamp != nil {
			change = controllerutil.RemoveFinalizer
		}
		if !change(w, "example.com/cleanup") {
			return ctrl.Result{}, nil
		}
		return ctrl.Result{}, client.IgnoreNotFound(mgr.GetClient().Update(ctx, w))
	})
}

// ChildOfGoneOwner trusts its cache that the Widget still exists. If it does not,
// the garbage collector takes the child away again.
func ChildOfGoneOwner(mgr ctrl.Manager) error {
	return manage(mgr, func(ctx context.Context, w *apis.Widget) (ctrl.Result, error) {
		if w.DeletionTimestamp != nil {
			return ctrl.Result{}, nil
		}
		return ctrl.Result{}, client.IgnoreAlreadyExists(mgr.GetClient().Create(ctx, &corev1.ConfigMap{ObjectMeta: childMeta(w)}))
	}, &corev1.ConfigMap{})
}
