package replicas

import (
	"context"
	"errors"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"

	"github.com/reconsim/reconsim/fixtures/apis"
)

const workers = 2

var (
	poolKind     = apis.GroupVersion.WithKind("WorkerPool")
	poolResource = apis.GroupVersion.WithResource("workerpools")
)

// Run manages WorkerPools until ctx ends.
func Run(ctx context.Context, config *rest.Config) error {
	return run(ctx, config, newPendingWrites())
}

// RunWithoutExpectations is [Run] with a bug: it trusts its Pod cache to show
// the Pods that it has just created.
func RunWithoutExpectations(ctx context.Context, config *rest.Config) error {
	return run(ctx, config, noExpectations{})
}

type controller struct {
	kube    kubernetes.Interface
	dynamic dynamic.Interface
	pools   cache.GenericLister
	pods    corelisters.PodLister
	queue   workqueue.TypedRateLimitingInterface[cache.ObjectName]
	expect  expectations
}

func run(ctx context.Context, config *rest.Config, expect expectations) error {
	kube, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	dynamicClient, err := dynamic.NewForConfig(config)
	if err != nil {
		return err
	}
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[cache.ObjectName]())
	defer queue.ShutDown()

	c := &controller{kube: kube, dynamic: dynamicClient, queue: queue, expect: expect}
	if err := c.watch(ctx); err != nil {
		return err
	}
	c.work(ctx)
	return nil
}

// watch starts the informers and waits until their caches are filled.
func (c *controller) watch(ctx context.Context) error {
	custom := dynamicinformer.NewDynamicSharedInformerFactory(c.dynamic, 0)
	core := informers.NewSharedInformerFactory(c.kube, 0)
	pools, pods := custom.ForResource(poolResource), core.Core().V1().Pods()
	c.pools, c.pods = pools.Lister(), pods.Lister()

	_, poolErr := pools.Informer().AddEventHandler(onEveryEvent(c.enqueuePool))
	_, podErr := pods.Informer().AddEventHandler(onEveryEvent(c.enqueueOwner))
	if err := errors.Join(poolErr, podErr); err != nil {
		return err
	}
	custom.Start(ctx.Done())
	core.Start(ctx.Done())
	if !cache.WaitForCacheSync(ctx.Done(), pools.Informer().HasSynced, pods.Informer().HasSynced) {
		return ctx.Err()
	}
	return nil
}

// onEveryEvent hands enqueue each state of an object that an event carries.
func onEveryEvent(enqueue func(metav1.Object)) cache.ResourceEventHandler {
	handle := func(obj any) {
		if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
			obj = tombstone.Obj
		}
		if object, ok := obj.(metav1.Object); ok {
			enqueue(object)
		}
	}
	return cache.ResourceEventHandlerFuncs{
		AddFunc:    handle,
		UpdateFunc: func(old, current any) { handle(old); handle(current) },
		DeleteFunc: handle,
	}
}

func (c *controller) enqueuePool(pool metav1.Object) {
	c.queue.Add(cache.MetaObjectToName(pool))
}

func (c *controller) enqueueOwner(pod metav1.Object) {
	if owner := metav1.GetControllerOf(pod); owner != nil && owner.Kind == poolKind.Kind {
		c.queue.Add(cache.NewObjectName(pod.GetNamespace(), owner.Name))
	}
}

// work runs the workers until ctx ends.
func (c *controller) work(ctx context.Context) {
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for c.next(ctx) {
			}
		})
	}
	<-ctx.Done()
	c.queue.ShutDown()
	running.Wait()
}

func (c *controller) next(ctx context.Context) bool {
	key, shutdown := c.queue.Get()
	if shutdown {
		return false
	}
	defer c.queue.Done(key)
	if err := c.sync(ctx, key); err != nil {
		klog.FromContext(ctx).V(1).Info("Sync failed, will retry", "pool", key, "err", err)
		c.queue.AddRateLimited(key)
		return true
	}
	c.queue.Forget(key)
	return true
}

// isActive reports whether the Pod counts towards its pool's replicas.
func isActive(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
}
