package bugs

import (
	"context"
	"errors"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// LateFinalizer adds its finalizer in memory and saves it when the pass ends, after
// its calls to the cloud. A delete in that window removes the Widget at once, and
// nothing cleans up. The fix saves the finalizer first.
//
// From Cluster API Provider AWS, https://github.com/kubernetes-sigs/cluster-api-provider-aws/issues/1454.
func LateFinalizer(mgr ctrl.Manager, cloud Cloud, variant Variant) error {
	return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).
		Complete(eachWidget(mgr, lateFinalizer{mgr.GetClient(), cloud, variant}.reconcile))
}

type lateFinalizer struct {
	client.Client
	cloud   Cloud
	variant Variant
}

func (r lateFinalizer) reconcile(ctx context.Context, w *apis.Widget) error {
	if w.DeletionTimestamp != nil {
		return r.cleanUp(ctx, w)
	}
	if r.variant == Fixed {
		if err := hold(ctx, r, w); err != nil {
			return err
		}
	}
	return errors.Join(r.provision(ctx, w), hold(ctx, r, w))
}

func (r lateFinalizer) provision(ctx context.Context, w *apis.Widget) error {
	networks, err := r.cloud.Find(ctx, w)
	if err == nil && len(networks) == 0 {
		_, err = r.cloud.Create(ctx, w, w.Spec.Value)
	}
	return err
}

func (r lateFinalizer) cleanUp(ctx context.Context, w *apis.Widget) error {
	networks, err := r.cloud.Find(ctx, w)
	if err != nil {
		return err
	}
	for _, network := range networks {
		if err := r.cloud.Delete(ctx, network); err != nil {
			return err
		}
	}
	return release(ctx, r, w)
}
