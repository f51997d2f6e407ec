package bugs

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// ReplacedAnnotations sets its Deployment's whole annotation map, which removes
// the revision that the Deployment controller keeps there. Each then undoes the
// other. The fix sets its own key only.
//
// From Kubewarden, https://github.com/kubewarden/adm-controller/pull/750.
func ReplacedAnnotations(mgr ctrl.Manager, variant Variant) error {
	return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).Owns(&appsv1.Deployment{}).
		Complete(eachWidget(mgr, func(ctx context.Context, w *apis.Widget) error {
			deployment := newDeployment(w)
			_, err := controllerutil.CreateOrPatch(ctx, mgr.GetClient(), deployment, func() error {
				if variant == Buggy {
					deployment.Annotations = nil
				}
				metav1.SetMetaDataAnnotation(&deployment.ObjectMeta, "example.com/config", w.Spec.Value)
				return nil
			})
			return err
		}))
}
