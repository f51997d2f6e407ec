package bugs

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// FilteredFirstPass adds a finalizer and a status in its first pass, and counts on
// the resulting event to start the real work. Its filter passes only changes of
// generation, and neither write makes one. The fix removes the filter.
//
// From OpenShift's NFD operator, https://github.com/openshift/cluster-nfd-operator/pull/265.
func FilteredFirstPass(mgr ctrl.Manager, variant Variant) error {
	var filters []predicate.Predicate
	if variant == Buggy {
		filters = append(filters, predicate.GenerationChangedPredicate{})
	}
	return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}, builder.WithPredicates(filters...)).
		Owns(&corev1.ConfigMap{}).Complete(eachWidget(mgr, filteredFirstPass{mgr.GetClient()}.reconcile))
}

type filteredFirstPass struct{ client.Client }

func (r filteredFirstPass) reconcile(ctx context.Context, w *apis.Widget) error {
	if w.DeletionTimestamp != nil {
		return release(ctx, r, w)
	}
	if controllerutil.AddFinalizer(w, finalizer) {
		if err := r.Update(ctx, w); err != nil {
			return err
		}
		return r.setPhase(ctx, w, "Progressing")
	}
	if err := createIfMissing(ctx, r, newConfigMap(w)); err != nil {
		return err
	}
	return r.setPhase(ctx, w, "Available")
}

func (r filteredFirstPass) setPhase(ctx context.Context, w *apis.Widget, phase string) error {
	if w.Status.Phase == phase {
		return nil
	}
	w.Status.Phase = phase
	return r.Status().Update(ctx, w)
}
