package bugs

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// EmptyCacheAtStart gives each Widget a root object with a generated name, and
// looks for it in a cache that it does not wait for. After a restart it makes a
// second root, then prunes one of the two, and with the original go all its
// dependents. The fix derives the name from the Widget, so the server refuses a
// second create.
//
// From Scylla Operator, https://github.com/scylladb/scylla-operator/issues/2492.
func EmptyCacheAtStart(mgr ctrl.Manager, variant Variant) error {
	remote, err := kubernetes.NewForConfig(mgr.GetConfig())
	if err != nil {
		return err
	}
	roots := informers.NewSharedInformerFactory(remote, 0).Core().V1().ConfigMaps()
	informer := roots.Informer()
	if err := mgr.Add(manager.RunnableFunc(func(ctx context.Context) error { informer.RunWithContext(ctx); return nil })); err != nil {
		return err
	}
	r := &emptyCache{mgr.GetClient(), roots.Lister(), variant, sets.New[types.UID]()}
	toOwner := handler.EnqueueRequestForOwner(mgr.GetScheme(), mgr.GetRESTMapper(), &apis.Widget{})
	return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).
		WatchesRawSource(&source.Informer{Informer: informer, Handler: toOwner}).
		Complete(eachWidget(mgr, r.reconcile))
}

type emptyCache struct {
	client.Client
	roots   corelisters.ConfigMapLister
	variant Variant
	created sets.Set[types.UID] // the Widgets that this process has made a root for
}

func (r *emptyCache) reconcile(ctx context.Context, w *apis.Widget) error {
	roots, err := r.roots.ConfigMaps(w.Namespace).List(childLabels(w).AsSelector())
	if err != nil {
		return err
	}
	if len(roots) == 0 {
		return r.createRoot(ctx, w)
	}
	slices.SortFunc(roots, func(a, b *corev1.ConfigMap) int { return strings.Compare(a.Name, b.Name) })
	for _, surplus := range roots[1:] {
		if err := r.Delete(ctx, surplus); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

func (r *emptyCache) createRoot(ctx context.Context, w *apis.Widget) error {
	if r.created.Has(w.UID) {
		return nil
	}
	root := &corev1.ConfigMap{ObjectMeta: generatedMeta(w)}
	if r.variant == Fixed {
		root.ObjectMeta = childMeta(w, w.Name+"-root")
	}
	if err := r.Create(ctx, root); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	r.created.Insert(w.UID)
	return nil
}
