package replicas

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// sync makes one pass over a WorkerPool.
func (c *controller) sync(ctx context.Context, key cache.ObjectName) error {
	pool, err := c.cachedPool(key)
	if apierrors.IsNotFound(err) {
		c.expect.forget(key)
		return nil
	}
	if err != nil || pool.DeletionTimestamp != nil {
		return err
	}
	cached, err := c.pods.Pods(pool.Namespace).List(labels.SelectorFromSet(podLabels(pool)))
	if err != nil {
		return err
	}
	pods := activePods(pool, cached)
	if err := c.scaleWhenSure(ctx, key, pool, pods); err != nil {
		return err
	}
	return c.report(ctx, pool, pods)
}

// scaleWhenSure scales once the cache shows every earlier write.
func (c *controller) scaleWhenSure(ctx context.Context, key cache.ObjectName, pool *apis.WorkerPool, pods []*corev1.Pod) error {
	switch c.expect.check(key, pods) {
	case unmet:
		c.queue.AddAfter(key, expectationTimeout)
		return nil
	case unknown:
		stored, err := c.storedPods(ctx, pool)
		if err != nil {
			return err
		}
		c.expect.exactly(key, stored, pods)
		return c.scaleWhenSure(ctx, key, pool, pods)
	default:
		return c.scale(ctx, key, pool, pods)
	}
}

func (c *controller) cachedPool(key cache.ObjectName) (*apis.WorkerPool, error) {
	obj, err := c.pools.ByNamespace(key.Namespace).Get(key.Name)
	if err != nil {
		return nil, err
	}
	pool := &apis.WorkerPool{}
	return pool, runtime.DefaultUnstructuredConverter.FromUnstructured(obj.(runtime.Unstructured).UnstructuredContent(), pool)
}

// storedPods asks the server, not the cache, for the pool's active Pods.
func (c *controller) storedPods(ctx context.Context, pool *apis.WorkerPool) ([]*corev1.Pod, error) {
	list, err := c.kube.CoreV1().Pods(pool.Namespace).List(ctx, metav1.ListOptions{LabelSelector: podLabels(pool).String()})
	if err != nil {
		return nil, err
	}
	pods := make([]*corev1.Pod, len(list.Items))
	for i := range list.Items {
		pods[i] = &list.Items[i]
	}
	return activePods(pool, pods), nil
}

func activePods(pool *apis.WorkerPool, pods []*corev1.Pod) (active []*corev1.Pod) {
	for _, pod := range pods {
		if metav1.IsControlledBy(pod, pool) && isActive(pod) {
			active = append(active, pod)
		}
	}
	return active
}

// report writes the pool's status, if it changed.
func (c *controller) report(ctx context.Context, pool *apis.WorkerPool, pods []*corev1.Pod) error {
	status := apis.WorkerPoolStatus{ObservedGeneration: pool.Generation}
	for _, pod := range pods {
		status.Replicas++
		if isReady(pod) {
			status.ReadyReplicas++
		}
	}
	if status == pool.Status {
		return nil
	}
	pool.Status = status
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pool)
	if err != nil {
		return err
	}
	_, err = c.dynamic.Resource(poolResource).Namespace(pool.Namespace).
		UpdateStatus(ctx, &unstructured.Unstructured{Object: content}, metav1.UpdateOptions{})
	return err
}

func isReady(pod *corev1.Pod) bool {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady {
			return condition.Status == corev1.ConditionTrue
		}
	}
	return false
}

func wantedPods(pool *apis.WorkerPool) int {
	return int(ptr.Deref(pool.Spec.Replicas, 1))
}
