package bugs

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/intstr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// DefaultedFields compares the Deployment that it wants with the stored one, to
// which the server has added defaults. They never match, so every pass replaces
// the Deployment, and the Deployment controller's answer starts the next pass.
// The fix has the server fill in the defaults, by a dry run, before it compares.
//
// From KServe, https://github.com/kserve/kserve/pull/2490.
func DefaultedFields(mgr ctrl.Manager, variant Variant) error {
	return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).Owns(&appsv1.Deployment{}).
		Complete(eachWidget(mgr, defaultedFields{mgr.GetClient(), variant}.reconcile))
}

type defaultedFields struct {
	client.Client
	variant Variant
}

func (r defaultedFields) reconcile(ctx context.Context, w *apis.Widget) error {
	want, stored := probedDeployment(w), &appsv1.Deployment{}
	if err := r.Get(ctx, client.ObjectKeyFromObject(want), stored); apierrors.IsNotFound(err) {
		return client.IgnoreAlreadyExists(r.Create(ctx, want))
	} else if err != nil {
		return err
	}
	if r.variant == Fixed {
		if err := r.Update(ctx, want, client.DryRunAll); err != nil {
			return err
		}
	}
	if equality.Semantic.DeepEqual(want.Spec, stored.Spec) {
		return nil
	}
	return r.Update(ctx, want)
}

func probedDeployment(w *apis.Widget) *appsv1.Deployment {
	deployment := newDeployment(w)
	deployment.Spec.Template.Spec.Containers[0].ReadinessProbe = &corev1.Probe{
		ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/ready", Port: intstr.FromInt32(8080)}},
	}
	return deployment
}
