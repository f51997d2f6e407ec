package bugs

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// DuplicatePods adds as many Pods as its cache lacks. Nothing remembers creates
// that are still on their way to the cache, so a second pass adds them again.
// The fix does not scale until the cache shows its earlier writes.
//
// From KubeRay, https://github.com/ray-project/kuberay/issues/715.
func DuplicatePods(mgr ctrl.Manager, variant Variant) error {
	r := &duplicatePods{mgr.GetClient(), mgr.GetAPIReader(), variant, sets.New[types.UID]()}
	return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).Owns(&corev1.Pod{}).Complete(eachWidget(mgr, r.reconcile))
}

type duplicatePods struct {
	client.Client
	server  client.Reader
	variant Variant
	pending sets.Set[types.UID] // the Widgets with writes that the cache may lack
}

func (r *duplicatePods) reconcile(ctx context.Context, w *apis.Widget) error {
	pods, err := livePods(ctx, r, w)
	if err != nil {
		return err
	}
	if r.variant == Fixed && r.pending.Has(w.UID) {
		stored, err := livePods(ctx, r.server, w)
		if err != nil || !names(stored).Equal(names(pods)) {
			return err // the missing events bring the next pass
		}
		r.pending.Delete(w.UID)
	}
	if len(pods) != int(w.Spec.Replicas) {
		r.pending.Insert(w.UID)
	}
	return r.scale(ctx, w, pods)
}

func (r *duplicatePods) scale(ctx context.Context, w *apis.Widget, pods []*corev1.Pod) error {
	for range int(w.Spec.Replicas) - len(pods) {
		if err := r.Create(ctx, &corev1.Pod{ObjectMeta: generatedMeta(w), Spec: podSpec()}); err != nil {
			return err
		}
	}
	return deleteSurplus(ctx, r, w, pods)
}

func names(pods []*corev1.Pod) sets.Set[string] {
	set := sets.New[string]()
	for _, pod := range pods {
		set.Insert(pod.Name)
	}
	return set
}
