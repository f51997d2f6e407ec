package habits

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// Polling copies a ConfigMap's value to the status of the Widget of its name. It
// has no watch on ConfigMaps, and looks again every half minute.
func Polling(mgr ctrl.Manager) error {
	return manage(mgr, func(ctx context.Context, w *apis.Widget) (ctrl.Result, error) {
		source := &corev1.ConfigMap{}
		if err := mgr.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(w), source); client.IgnoreNotFound(err) != nil {
			return ctrl.Result{}, err
		}
		if w.Status.Value == source.Data["value"] {
			return ctrl.Result{RequeueAfter: 30 * time.Second}, nil
		}
		w.Status.Value = source.Data["value"]
		return ctrl.Result{}, mgr.GetClient().Status().Update(ctx, w)
	})
}

// Heartbeat writes the time to the status every minute, for ever.
func Heartbeat(mgr ctrl.Manager) error {
	return manageSpecs(mgr, func(ctx context.Context, w *apis.Widget) (ctrl.Result, error) {
		w.Status.HeartbeatTime = ptr.To(metav1.Now())
		if err := mgr.GetClient().Status().Update(ctx, w); err != nil {
			return ctrl.Result{}, err
		}
		return ctrl.Result{RequeueAfter: time.Minute}, nil
	})
}
