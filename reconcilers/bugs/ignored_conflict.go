package bugs

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// IgnoredConflict drops a conflict, on the theory that the write that won causes
// a new event. Its filter drops that event if the write left the spec alone. The
// fix retries.
//
// From Azure Service Operator, https://github.com/Azure/azure-service-operator/pull/2719.
func IgnoredConflict(mgr ctrl.Manager, variant Variant) error {
	return ctrl.NewControllerManagedBy(mgr).
		For(&apis.Widget{}, builder.WithPredicates(orRecreated(variant, predicate.GenerationChangedPredicate{}))).
		Complete(eachWidget(mgr, func(ctx context.Context, w *apis.Widget) error {
			w.Status.Phase, w.Status.Value = "Succeeded", w.Spec.Value
			err := mgr.GetClient().Status().Update(ctx, w)
			if apierrors.IsConflict(err) && variant == Buggy {
				return nil
			}
			return err
		}))
}
