package bugs

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// eachWidget is a controller-runtime reconciler that reads the Widget from the
// cache and, unless it is gone, hands it to pass.
func eachWidget(mgr ctrl.Manager, pass func(context.Context, *apis.Widget) error) reconcile.Reconciler {
	return reconcile.AsReconciler(mgr.GetClient(), widgetPass(pass))
}

type widgetPass func(context.Context, *apis.Widget) error

func (pass widgetPass) Reconcile(ctx context.Context, w *apis.Widget) (ctrl.Result, error) {
	return ctrl.Result{}, pass(ctx, w)
}

// A widgetLoop is the same for client-go: an informer on Widgets, a rate-limited
// queue and one worker.
type widgetLoop struct {
	client  dynamic.NamespaceableResourceInterface
	widgets informers.GenericInformer
	queue   workqueue.TypedRateLimitingInterface[cache.ObjectName]
}

func newWidgetLoop(ctx context.Context, config *rest.Config) (*widgetLoop, error) {
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	resource := apis.GroupVersion.WithResource("widgets")
	loop := &widgetLoop{
		client:  client.Resource(resource),
		widgets: dynamicinformer.NewDynamicSharedInformerFactory(client, 0).ForResource(resource),
		queue:   workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[cache.ObjectName]()),
	}
	context.AfterFunc(ctx, loop.queue.ShutDown)
	_, err = loop.widgets.Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    loop.enqueue,
		UpdateFunc: func(_, obj any) { loop.enqueue(obj) },
	})
	return loop, err
}

func (l *widgetLoop) enqueue(obj any) {
	if key, err := cache.ObjectToName(obj); err == nil {
		l.queue.Add(key)
	}
}

// run hands sync the lister's own object for each key, until ctx ends.
func (l *widgetLoop) run(ctx context.Context, sync func(context.Context, *unstructured.Unstructured) error, others ...cache.SharedIndexInformer) error {
	var synced []cache.InformerSynced
	for _, informer := range append(others, l.widgets.Informer()) {
		go informer.RunWithContext(ctx)
		synced = append(synced, informer.HasSynced)
	}
	if !cache.WaitForCacheSync(ctx.Done(), synced...) {
		return ctx.Err()
	}
	for l.next(ctx, sync) {
	}
	return nil
}

func (l *widgetLoop) next(ctx context.Context, sync func(context.Context, *unstructured.Unstructured) error) bool {
	key, shutdown := l.queue.Get()
	if shutdown {
		return false
	}
	defer l.queue.Done(key)
	obj, err := l.widgets.Lister().ByNamespace(key.Namespace).Get(key.Name)
	if err == nil {
		err = sync(ctx, obj.(*unstructured.Unstructured))
	}
	if err != nil && !apierrors.IsNotFound(err) {
		l.queue.AddRateLimited(key)
	} else {
		l.queue.Forget(key)
	}
	return true
}
