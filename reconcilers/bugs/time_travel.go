package bugs

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// TimeTravel finalizes a Widget by deleting the StatefulSet of its name. Restarted
// against a lagging API server, it sees an earlier Widget of that name being deleted,
// and deletes the current one's StatefulSet. The fix deletes only the StatefulSet
// that the dying Widget owns, by UID.
//
// From RabbitMQ's cluster-operator, https://github.com/rabbitmq/cluster-operator/issues/648.
func TimeTravel(mgr ctrl.Manager, variant Variant) error {
	return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).Owns(&appsv1.StatefulSet{}).
		Complete(eachWidget(mgr, timeTravel{mgr.GetClient(), variant}.reconcile))
}

type timeTravel struct {
	client.Client
	variant Variant
}

func (r timeTravel) reconcile(ctx context.Context, w *apis.Widget) error {
	if w.DeletionTimestamp != nil {
		if err := r.deleteStatefulSet(ctx, w); client.IgnoreNotFound(err) != nil {
			return err
		}
		return release(ctx, r, w)
	}
	if err := hold(ctx, r, w); err != nil {
		return err
	}
	return createIfMissing(ctx, r, newStatefulSet(w))
}

func (r timeTravel) deleteStatefulSet(ctx context.Context, w *apis.Widget) error {
	set := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, Name: w.Name}}
	if r.variant == Buggy {
		return r.Delete(ctx, set)
	}
	if err := r.Get(ctx, client.ObjectKeyFromObject(set), set); err != nil || !metav1.IsControlledBy(set, w) {
		return err
	}
	return r.Delete(ctx, set, client.Preconditions{UID: &set.UID})
}
