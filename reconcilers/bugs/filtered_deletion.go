package bugs

import (
	"context"
	"maps"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// FilteredDeletion drops updates that leave the spec and the annotations alone.
// With a finalizer, deletion arrives as just such an update, and the delete event
// cannot come until the finalizer is gone. The fix passes that update.
//
// From Zalando's postgres-operator, https://github.com/zalando/postgres-operator/issues/3014.
func FilteredDeletion(mgr ctrl.Manager, variant Variant) error {
	matters := func(e event.UpdateEvent) bool {
		old, current := e.ObjectOld.(*apis.Widget), e.ObjectNew.(*apis.Widget)
		if variant == Fixed && current.DeletionTimestamp != nil {
			return true
		}
		return old.UID != current.UID || old.Spec != current.Spec || !maps.Equal(old.Annotations, current.Annotations)
	}
	return ctrl.NewControllerManagedBy(mgr).
		For(&apis.Widget{}, builder.WithPredicates(predicate.Funcs{UpdateFunc: matters})).
		Complete(eachWidget(mgr, func(ctx context.Context, w *apis.Widget) error {
			if w.DeletionTimestamp != nil {
				return release(ctx, mgr.GetClient(), w)
			}
			return hold(ctx, mgr.GetClient(), w)
		}))
}
