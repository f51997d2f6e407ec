package habits

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// A pass is one reconcile of a Widget that the cache holds.
type pass func(context.Context, *apis.Widget) (ctrl.Result, error)

func (p pass) Reconcile(ctx context.Context, w *apis.Widget) (ctrl.Result, error) { return p(ctx, w) }

// manage runs p for every Widget that changes, or whose child of an owned kind does.
func manage(mgr ctrl.Manager, p pass, owned ...client.Object) error {
	b := ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{})
	for _, kind := range owned {
		b.Owns(kind)
	}
	return b.Complete(reconcile.AsReconciler(mgr.GetClient(), p))
}

// manageSpecs runs p for every Widget whose generation changes. One that takes the place of another may have the same generation.
func manageSpecs(mgr ctrl.Manager, p pass) error {
	replaced := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return e.ObjectOld.GetUID() != e.ObjectNew.GetUID() }}
	return ctrl.NewControllerManagedBy(mgr).
		For(&apis.Widget{}, builder.WithPredicates(predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, replaced))).
		Complete(reconcile.AsReconciler(mgr.GetClient(), p))
}

func childMeta(w *apis.Widget) metav1.ObjectMeta {
	owner := metav1.NewControllerRef(w, apis.GroupVersion.WithKind("Widget"))
	return metav1.ObjectMeta{Namespace: w.Namespace, Name: w.Name, OwnerReferences: []metav1.OwnerReference{*owner}}
}

func newConfigMap(w *apis.Widget) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: childMeta(w), Data: map[string]string{"value": w.Spec.Value}}
}
