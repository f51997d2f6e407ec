package bugs

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// BlockedDrain gives its Deployment a budget that keeps one Pod available. With one
// replica that allows no eviction, and the Pod's node can never be drained.
// The fix lets one Pod be unavailable.
//
// From the Datadog Operator, https://github.com/DataDog/datadog-operator/issues/401.
func BlockedDrain(mgr ctrl.Manager, variant Variant) error {
	c := mgr.GetClient()
	return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).Owns(&appsv1.Deployment{}).Owns(&policyv1.PodDisruptionBudget{}).
		Complete(eachWidget(mgr, func(ctx context.Context, w *apis.Widget) error {
			spec := policyv1.PodDisruptionBudgetSpec{Selector: &metav1.LabelSelector{MatchLabels: childLabels(w)}}
			if one := ptr.To(intstr.FromInt32(1)); variant == Fixed {
				spec.MaxUnavailable = one
			} else {
				spec.MinAvailable = one
			}
			budget := &policyv1.PodDisruptionBudget{ObjectMeta: childMeta(w, w.Name), Spec: spec}
			return errors.Join(createIfMissing(ctx, c, newDeployment(w)), createIfMissing(ctx, c, budget))
		}))
}
