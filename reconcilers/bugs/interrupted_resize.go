package bugs

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// InterruptedResize grows storage by deleting the StatefulSet, enlarging the claims
// and making the StatefulSet again. It judges the need from the StatefulSet, so if
// it is interrupted after the delete, it never looks at the claims. The fix judges
// each claim by its own size.
//
// From RabbitMQ's cluster-operator, https://github.com/rabbitmq/cluster-operator/issues/782.
func InterruptedResize(mgr ctrl.Manager, variant Variant) error {
	return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).
		Watches(&appsv1.StatefulSet{}, handler.EnqueueRequestsFromMapFunc(labelledWidget)).
		Watches(&corev1.PersistentVolumeClaim{}, handler.EnqueueRequestsFromMapFunc(labelledWidget)).
		Complete(eachWidget(mgr, interruptedResize{mgr.GetClient(), variant}.reconcile))
}

func labelledWidget(_ context.Context, child client.Object) []ctrl.Request {
	name, ok := child.GetLabels()[WidgetLabel]
	if !ok {
		return nil
	}
	return []ctrl.Request{{NamespacedName: types.NamespacedName{Namespace: child.GetNamespace(), Name: name}}}
}

type interruptedResize struct {
	client.Client
	variant Variant
}

func (r interruptedResize) reconcile(ctx context.Context, w *apis.Widget) error {
	size, err := resource.ParseQuantity(w.Spec.Storage)
	if err != nil {
		return reconcile.TerminalError(err)
	}
	set := newStatefulSet(w)
	if err := createIfMissing(ctx, r, set); err != nil {
		return err
	}
	outgrown := smaller(&set.Spec.VolumeClaimTemplates[0], size)
	if outgrown && set.DeletionTimestamp == nil {
		err := r.Delete(ctx, set, client.PropagationPolicy(metav1.DeletePropagationOrphan), client.Preconditions{UID: &set.UID})
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	if outgrown || r.variant == Fixed {
		return r.growClaims(ctx, w, size)
	}
	return nil
}

func (r interruptedResize) growClaims(ctx context.Context, w *apis.Widget, size resource.Quantity) error {
	var claims corev1.PersistentVolumeClaimList
	if err := r.List(ctx, &claims, client.InNamespace(w.Namespace), client.MatchingLabels(childLabels(w))); err != nil {
		return err
	}
	for i := range claims.Items {
		if claim := &claims.Items[i]; smaller(claim, size) {
			claim.Spec.Resources.Requests[corev1.ResourceStorage] = size
			if err := r.Update(ctx, claim); err != nil {
				return err
			}
		}
	}
	return nil
}

func smaller(claim *corev1.PersistentVolumeClaim, size resource.Quantity) bool {
	return claim.Spec.Resources.Requests.Storage().Cmp(size) < 0
}
