package bugs

import (
	"context"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// SkippedInjection gives each Widget a Pod, to which its own webhook adds a sidecar. The API server
// is told to ignore the webhook's failures, so a Pod that is made while it cannot be reached has none.
// The fix has such a create refused.
//
// From Katib, https://github.com/kubeflow/katib/issues/1946.
func SkippedInjection(mgr ctrl.Manager, variant Variant) error {
	const path = "/inject"
	policy := admissionv1.Ignore
	if variant == Fixed {
		policy = admissionv1.Fail
	}
	registration := &admissionv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "injector"},
		Webhooks: []admissionv1.MutatingWebhook{{
			Name: "injector.example.com", FailurePolicy: &policy,
			AdmissionReviewVersions: []string{"v1"}, SideEffects: ptr.To(admissionv1.SideEffectClassNone),
			ClientConfig: admissionv1.WebhookClientConfig{Service: &admissionv1.ServiceReference{Namespace: "default", Name: "injector", Path: ptr.To(path)}},
			Rules: []admissionv1.RuleWithOperations{{
				Operations: []admissionv1.OperationType{admissionv1.Create},
				Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
			}},
		}},
	}
	mgr.GetWebhookServer().Register(path, admission.WithDefaulter(mgr.GetScheme(), injector{}))
	c := mgr.GetClient()
	return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).Owns(&corev1.Pod{}).
		Complete(eachWidget(mgr, func(ctx context.Context, w *apis.Widget) error {
			if err := createIfMissing(ctx, c, registration.DeepCopy()); err != nil {
				return err
			}
			return createIfMissing(ctx, c, &corev1.Pod{ObjectMeta: childMeta(w, w.Name), Spec: podSpec()})
		}))
}

type injector struct{}

func (injector) Default(_ context.Context, pod *corev1.Pod) error {
	pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: "metrics", Image: "collector:1"})
	return nil
}
