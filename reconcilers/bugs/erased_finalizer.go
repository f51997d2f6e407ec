package bugs

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// ErasedFinalizer runs two controllers that each add a finalizer to one Widget with
// a merge patch. Such a patch replaces the whole list and checks no version, so the
// later one erases the earlier one's entry, and a delete then skips that controller's
// clean-up. The fix puts the version in the patch.
//
// From the Tigera operator, https://github.com/tigera/operator/pull/4492.
func ErasedFinalizer(mgr ctrl.Manager, variant Variant) error {
	for _, name := range []string{"core", "gateway"} {
		r := erasedFinalizer{mgr.GetClient(), variant, name}
		if err := ctrl.NewControllerManagedBy(mgr).Named(name).For(&apis.Widget{}).Complete(eachWidget(mgr, r.reconcile)); err != nil {
			return err
		}
	}
	return nil
}

type erasedFinalizer struct {
	client.Client
	variant   Variant
	component string
}

func (r erasedFinalizer) reconcile(ctx context.Context, w *apis.Widget) error {
	// In another namespace, the settings can have no owner reference.
	settings := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: w.Name + "-" + r.component}}
	if w.DeletionTimestamp != nil {
		return r.cleanUp(ctx, w, settings)
	}
	if err := r.patchFinalizers(ctx, w, controllerutil.AddFinalizer); err != nil {
		return err
	}
	return client.IgnoreAlreadyExists(r.Create(ctx, settings))
}

func (r erasedFinalizer) cleanUp(ctx context.Context, w *apis.Widget, settings *corev1.ConfigMap) error {
	if !controllerutil.ContainsFinalizer(w, r.finalizer()) {
		return nil
	}
	if err := r.Delete(ctx, settings); client.IgnoreNotFound(err) != nil {
		return err
	}
	return client.IgnoreNotFound(r.patchFinalizers(ctx, w, controllerutil.RemoveFinalizer))
}

func (r erasedFinalizer) finalizer() string { return "example.com/" + r.component }

func (r erasedFinalizer) patchFinalizers(ctx context.Context, w *apis.Widget, change func(client.Object, string) bool) error {
	patch := client.MergeFrom(w.DeepCopy())
	if r.variant == Fixed {
		patch = client.MergeFromWithOptions(w.DeepCopy(), client.MergeFromWithOptimisticLock{})
	}
	if !change(w, r.finalizer()) {
		return nil
	}
	return r.Patch(ctx, w, patch)
}
