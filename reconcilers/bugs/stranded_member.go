package bugs

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// StrandedMember counts a Pod as a member until its phase says that it has ended.
// A Pod on a lost node stays Running while it is terminating, so nothing replaces it.
// The fix does not count a Pod that is being deleted.
//
// From etcd-operator, https://github.com/coreos/etcd-operator/issues/1839.
func StrandedMember(mgr ctrl.Manager, variant Variant) error {
	c, server := mgr.GetClient(), mgr.GetAPIReader()
	return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).Owns(&corev1.Pod{}).Complete(eachWidget(mgr, func(ctx context.Context, w *apis.Widget) error {
		var pods corev1.PodList
		if err := server.List(ctx, &pods, client.InNamespace(w.Namespace), client.MatchingLabels(childLabels(w))); err != nil {
			return err
		}
		members := slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool {
			return pod.Status.Phase == corev1.PodFailed || variant == Fixed && pod.DeletionTimestamp != nil
		})
		if len(members) >= int(w.Spec.Replicas) {
			return nil
		}
		return c.Create(ctx, &corev1.Pod{ObjectMeta: generatedMeta(w), Spec: podSpec()})
	}))
}
