package habits

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// TerminalError wants a duration as the Widget's value. It reports any other value
// in the status and gives up, because no retry can help until the user edits it.
func TerminalError(mgr ctrl.Manager) error {
	return manage(mgr, func(ctx context.Context, w *apis.Widget) (ctrl.Result, error) {
		ready := metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Valid", ObservedGeneration: w.Generation}
		_, invalid := time.ParseDuration(w.Spec.Value)
		if invalid != nil {
			ready.Status, ready.Reason, ready.Message = metav1.ConditionFalse, "InvalidValue", invalid.Error()
			invalid = reconcile.TerminalError(invalid)
		}
		if meta.SetStatusCondition(&w.Status.Conditions, ready) {
			if err := mgr.GetClient().Status().Update(ctx, w); err != nil {
				return ctrl.Result{}, err
			}
		}
		return ctrl.Result{}, invalid
	})
}
