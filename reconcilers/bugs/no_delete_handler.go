package bugs

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// NoDeleteHandler hears of its Service's creation and updates but not of its
// deletion, so a deleted Service stays away. The fix queues the owner then too.
//
// From Knative Serving, https://github.com/knative/serving/issues/2343.
func NoDeleteHandler(mgr ctrl.Manager, variant Variant) error {
	events := predicate.Funcs{DeleteFunc: func(event.DeleteEvent) bool { return variant == Fixed }}
	return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).
		Owns(&corev1.Service{}, builder.WithPredicates(events)).
		Complete(eachWidget(mgr, func(ctx context.Context, w *apis.Widget) error {
			return createIfMissing(ctx, mgr.GetClient(), placeholderService(w))
		}))
}

func placeholderService(w *apis.Widget) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: childMeta(w, w.Name),
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "gateway.example.com"},
	}
}
