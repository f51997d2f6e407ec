package habits

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	metav1apply "k8s.io/client-go/applyconfigurations/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// UnconditionalUpdate replaces its child in every pass. A write that changes
// nothing raises no version and causes no event, so this is no loop.
func UnconditionalUpdate(mgr ctrl.Manager) error {
	return manage(mgr, func(ctx context.Context, w *apis.Widget) (ctrl.Result, error) {
		err := mgr.GetClient().Update(ctx, newConfigMap(w))
		if apierrors.IsNotFound(err) {
			err = mgr.GetClient().Create(ctx, newConfigMap(w))
		}
		return ctrl.Result{}, err
	}, &corev1.ConfigMap{})
}

// UnconditionalApply does the same by server-side apply.
func UnconditionalApply(mgr ctrl.Manager) error {
	return manage(mgr, func(ctx context.Context, w *apis.Widget) (ctrl.Result, error) {
		owner := metav1apply.OwnerReference().WithAPIVersion(apis.GroupVersion.String()).WithKind("Widget").
			WithName(w.Name).WithUID(w.UID).WithController(true)
		child := corev1apply.ConfigMap(w.Name, w.Namespace).WithOwnerReferences(owner).WithData(map[string]string{"value": w.Spec.Value})
		return ctrl.Result{}, mgr.GetClient().Apply(ctx, child, client.FieldOwner("widgets"), client.ForceOwnership)
	}, &corev1.ConfigMap{})
}
