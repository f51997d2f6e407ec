package bugs

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/fixtures/apis"
)

const (
	externalNameAnnotation  = "example.com/external-name"
	createPendingAnnotation = "example.com/create-pending"
	// cloudDelay is the longest that the cloud takes to show a new resource.
	cloudDelay = 30 * time.Second
)

// DoubleCreate keeps the name that the cloud chose in an annotation. A pass that
// reads a copy from before that write concludes that nothing exists, and creates
// again. The fix first writes a marker under optimistic locking, and a pass that
// finds the marker looks for the resource, allowing for the cloud's delay.
//
// From Crossplane, https://github.com/crossplane/crossplane-runtime/pull/283.
func DoubleCreate(mgr ctrl.Manager, cloud Cloud, variant Variant) error {
	r := &doubleCreate{mgr.GetClient(), cloud, variant}
	return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).Complete(reconcile.AsReconciler(r.Client, r))
}

type doubleCreate struct {
	client.Client
	cloud   Cloud
	variant Variant
}

func (r *doubleCreate) Reconcile(ctx context.Context, w *apis.Widget) (ctrl.Result, error) {
	if w.Annotations[externalNameAnnotation] != "" {
		return ctrl.Result{}, nil
	}
	if began, err := time.Parse(time.RFC3339, w.Annotations[createPendingAnnotation]); err == nil {
		wait := cloudDelay - time.Since(began)
		found, err := r.cloud.Find(ctx, w)
		switch {
		case err != nil:
			return ctrl.Result{}, err
		case len(found) > 0:
			return ctrl.Result{}, r.record(ctx, w, found[0])
		case wait > 0:
			return ctrl.Result{RequeueAfter: wait}, nil
		}
	}
	return ctrl.Result{}, r.create(ctx, w)
}

func (r *doubleCreate) create(ctx context.Context, w *apis.Widget) error {
	if r.variant == Fixed {
		metav1.SetMetaDataAnnotation(&w.ObjectMeta, createPendingAnnotation, time.Now().UTC().Format(time.RFC3339))
		if err := r.Update(ctx, w); err != nil {
			return err
		}
	}
	name, err := r.cloud.Create(ctx, w, w.Spec.Value)
	if err != nil {
		return err
	}
	return r.record(ctx, w, name)
}

func (r *doubleCreate) record(ctx context.Context, w *apis.Widget, name string) error {
	patch := client.MergeFrom(w.DeepCopy())
	metav1.SetMetaDataAnnotation(&w.ObjectMeta, externalNameAnnotation, name)
	delete(w.Annotations, createPendingAnnotation)
	return r.Patch(ctx, w, patch)
}
