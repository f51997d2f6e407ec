package bugs

import (
	"context"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// FailedByShutdown does a long piece of work for each Widget, once, and records how it ended.
// When the process is told to shut down, the work is cancelled and recorded as failed, for good.
// The fix records nothing then, and the next process does the work again.
//
// From Kyma's reconciler, https://github.com/kyma-incubator/reconciler/issues/313.
func FailedByShutdown(mgr ctrl.Manager, variant Variant) error {
	c := mgr.GetClient()
	return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).
		Complete(eachWidget(mgr, func(ctx context.Context, w *apis.Widget) error {
			if w.Status.Phase != "" {
				return nil
			}
			select {
			case <-time.After(10 * time.Second):
				w.Status.Phase = "Succeeded"
			case <-ctx.Done():
				if variant == Fixed {
					return ctx.Err()
				}
				w.Status.Phase = "Failed"
			}
			return c.Status().Update(context.WithoutCancel(ctx), w)
		}))
}
