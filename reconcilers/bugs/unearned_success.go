package bugs

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// UnearnedSuccess answers a conflict on its status by fetching the Widget again
// and marking that copy Ready. If the spec changed in between, it reports success
// for a spec that it never processed. The fix drops the write if the generation moved.
//
// From NAIS unleasherator, https://github.com/nais/unleasherator/pull/837.
func UnearnedSuccess(mgr ctrl.Manager, variant Variant) error {
	return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).
		Complete(eachWidget(mgr, unearnedSuccess{mgr.GetClient(), mgr.GetAPIReader(), variant}.reconcile))
}

type unearnedSuccess struct {
	client.Client
	server  client.Reader
	variant Variant
}

func (r unearnedSuccess) reconcile(ctx context.Context, w *apis.Widget) error {
	err := r.Update(ctx, newConfigMap(w))
	if apierrors.IsNotFound(err) {
		err = r.Create(ctx, newConfigMap(w))
	}
	if err != nil {
		return err
	}
	return r.reportSuccess(ctx, w)
}

func (r unearnedSuccess) reportSuccess(ctx context.Context, w *apis.Widget) error {
	if err := r.markReady(ctx, w); !apierrors.IsConflict(err) {
		return err
	}
	current := &apis.Widget{}
	if err := r.server.Get(ctx, client.ObjectKeyFromObject(w), current); err != nil {
		return err
	}
	if r.variant == Fixed && current.Generation != w.Generation {
		return nil
	}
	return r.markReady(ctx, current)
}

func (r unearnedSuccess) markReady(ctx context.Context, w *apis.Widget) error {
	ready := metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Applied", ObservedGeneration: w.Generation}
	if !meta.SetStatusCondition(&w.Status.Conditions, ready) {
		return nil
	}
	return r.Status().Update(ctx, w)
}
