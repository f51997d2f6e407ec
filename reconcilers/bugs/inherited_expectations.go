package bugs

import (
	"context"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// InheritedExpectations counts, by the Widget's name, the creates that it has yet
// to see, and forgets them only when a pass finds the Widget missing. A quick
// delete and create merge into one pass, so the new Widget waits for Pods of the
// old one. The fix forgets them when the event of the deletion arrives.
//
// From Kubernetes' ReplicaSet controller, https://github.com/kubernetes/kubernetes/issues/69376.
func InheritedExpectations(mgr ctrl.Manager, variant Variant) error {
	r := &inheritedExpectations{Client: mgr.GetClient(), unseen: map[types.NamespacedName]int{}}
	b := ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).Watches(&corev1.Pod{}, r.podEvents())
	if variant == Fixed {
		b.Watches(&apis.Widget{}, r.deletions())
	}
	return b.Complete(r)
}

type requestQueue = workqueue.TypedRateLimitingInterface[ctrl.Request]

type inheritedExpectations struct {
	client.Client
	mu     sync.Mutex
	unseen map[types.NamespacedName]int
}

func (r *inheritedExpectations) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	w := &apis.Widget{}
	if err := r.Get(ctx, req.NamespacedName, w); err != nil {
		r.forget(req.NamespacedName)
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if r.expect(req.NamespacedName, 0) > 0 {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, r.scale(ctx, w)
}

func (r *inheritedExpectations) scale(ctx context.Context, w *apis.Widget) error {
	pods, err := livePods(ctx, r, w)
	if err != nil {
		return err
	}
	key, missing := client.ObjectKeyFromObject(w), int(w.Spec.Replicas)-len(pods)
	for r.expect(key, missing); missing > 0; missing-- {
		if err := r.Create(ctx, &corev1.Pod{ObjectMeta: generatedMeta(w), Spec: podSpec()}); err != nil {
			r.expect(key, -missing)
			return err
		}
	}
	return deleteSurplus(ctx, r, w, pods)
}

// expect adds to the creates that are yet to be seen, and returns their number.
func (r *inheritedExpectations) expect(key types.NamespacedName, more int) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unseen[key] = max(0, r.unseen[key]+more)
	return r.unseen[key]
}

func (r *inheritedExpectations) forget(key types.NamespacedName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.unseen, key)
}

// podEvents ignores a Pod whose Widget is gone, even if another has its name.
func (r *inheritedExpectations) podEvents() handler.Funcs {
	notify := func(ctx context.Context, pod client.Object, created int, queue requestQueue) {
		for _, req := range labelledWidget(ctx, pod) {
			if w := (&apis.Widget{}); r.Get(ctx, req.NamespacedName, w) == nil && metav1.IsControlledBy(pod, w) {
				r.expect(req.NamespacedName, -created)
				queue.Add(req)
			}
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q requestQueue) { notify(ctx, e.Object, 1, q) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q requestQueue) { notify(ctx, e.Object, 0, q) },
	}
}

// deletions knows that a relist shows a delete and a create as one update.
func (r *inheritedExpectations) deletions() handler.Funcs {
	gone := func(w client.Object, queue requestQueue) {
		r.forget(client.ObjectKeyFromObject(w))
		queue.Add(ctrl.Request{NamespacedName: client.ObjectKeyFromObject(w)})
	}
	return handler.Funcs{
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q requestQueue) { gone(e.Object, q) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q requestQueue) {
			if e.ObjectOld.GetUID() != e.ObjectNew.GetUID() {
				gone(e.ObjectOld, q)
			}
		},
	}
}
