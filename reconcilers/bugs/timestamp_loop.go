package bugs

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// syncTime stands for a pass's round trips to the server that it configures. A
// condition's time counts whole seconds, so a faster pass would end the loop by
// writing the same value twice.
const syncTime = time.Second

// TimestampLoop rebuilds its Ready condition with the current time in every pass.
// The write comes back through its own watch and starts the next pass. The fix
// keeps the time unless the condition flips, and skips a write that changes nothing.
//
// From Hostzero's keycloak-operator, https://github.com/Hostzero-GmbH/keycloak-operator/pull/122.
func TimestampLoop(mgr ctrl.Manager, variant Variant) error {
	return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).
		Complete(eachWidget(mgr, func(ctx context.Context, w *apis.Widget) error {
			time.Sleep(syncTime)
			ready := metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Synced", LastTransitionTime: metav1.Now()}
			if variant == Buggy {
				w.Status.Conditions = []metav1.Condition{ready}
			} else if !meta.SetStatusCondition(&w.Status.Conditions, ready) {
				return nil
			}
			return mgr.GetClient().Status().Update(ctx, w)
		}))
}
