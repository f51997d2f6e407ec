package replicas

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/reconsim/reconsim/fixtures/apis"
)

const (
	poolLabel = "example.com/pool"
	// desiredAnnotation holds the pool's replicas as they were when the Pod was created.
	desiredAnnotation = "example.com/desired-replicas"
)

// scale creates or deletes Pods until the pool has as many as it wants.
func (c *controller) scale(ctx context.Context, key cache.ObjectName, pool *apis.WorkerPool, pods []*corev1.Pod) (err error) {
	missing := wantedPods(pool) - len(pods)
	if missing == 0 {
		return nil
	}
	klog.FromContext(ctx).V(1).Info("Scaling", "pool", key, "have", len(pods), "want", wantedPods(pool))
	if missing > 0 {
		err = inGrowingBatches(missing, func() error { return c.createPod(ctx, key, pool) })
	} else {
		err = c.deletePods(ctx, key, newest(pods, -missing))
	}
	if err != nil {
		// A write that failed may still have been stored.
		c.expect.forget(key)
	}
	return err
}

// inGrowingBatches calls do count times: once, then twice at the same time, then
// four times, and so on. It stops after a batch with an error, so that a full
// quota costs one request and not count.
func inGrowingBatches(count int, do func() error) error {
	for size := 1; count > 0; count, size = count-size, 2*size {
		errs := make([]error, min(size, count))
		var batch sync.WaitGroup
		for i := range errs {
			batch.Go(func() { errs[i] = do() })
		}
		batch.Wait()
		if err := errors.Join(errs...); err != nil {
			return err
		}
	}
	return nil
}

func (c *controller) createPod(ctx context.Context, key cache.ObjectName, pool *apis.WorkerPool) error {
	pod, err := c.kube.CoreV1().Pods(pool.Namespace).Create(ctx, newPod(pool), metav1.CreateOptions{})
	if err == nil {
		c.expect.created(key, pod)
	}
	return err
}

func (c *controller) deletePods(ctx context.Context, key cache.ObjectName, pods []*corev1.Pod) error {
	for _, pod := range pods {
		err := c.kube.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
		c.expect.deleted(key, pod)
	}
	return nil
}

func newest(pods []*corev1.Pod, count int) []*corev1.Pod {
	return slices.SortedFunc(slices.Values(pods), func(a, b *corev1.Pod) int {
		return cmp.Or(b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})[:count]
}

func podLabels(pool *apis.WorkerPool) labels.Set {
	return labels.Set{poolLabel: pool.Name}
}

func newPod(pool *apis.WorkerPool) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName:    pool.Name + "-",
			Labels:          podLabels(pool),
			Annotations:     map[string]string{desiredAnnotation: strconv.Itoa(wantedPods(pool))},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(pool, poolKind)},
		},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "worker", Image: pool.Spec.Image}}},
	}
}
