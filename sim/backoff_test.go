package sim_test

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim"
)

// limited makes a ConfigMap once there is a Secret. Both its retries and its events go through its rate limiter.
func limited(firstDelay time.Duration) sim.Operator {
	return sim.Process("limited", func(ctx context.Context, config *rest.Config) error {
		clients := kubernetes.NewForConfigOrDie(config)
		queue := workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[string](firstDelay, 1000*time.Second))
		context.AfterFunc(ctx, queue.ShutDown)
		secrets := informers.NewSharedInformerFactory(clients, 0).Core().V1().Secrets().Informer()
		if _, err := secrets.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: func(any) { queue.AddRateLimited("w") }}); err != nil {
			return err
		}
		go secrets.RunWithContext(ctx)
		for name, stopped := queue.Get(); !stopped; name, stopped = queue.Get() {
			if _, err := clients.CoreV1().ConfigMaps("default").Create(ctx, configMap(name), metav1.CreateOptions{}); client.IgnoreAlreadyExists(err) != nil {
				queue.AddRateLimited(name)
			} else {
				queue.Forget(name)
			}
			queue.Done(name)
		}
		return nil
	})
}

var _ = DescribeTable("Checks wait for the retry of a queue that cannot be seen",
	func(firstDelay time.Duration, events, failures int) {
		secrets := sim.Do("make Secrets", func(ctx context.Context, c client.Client) (err error) {
			for i := 0; i < events && err == nil; i++ {
				err = c.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: fmt.Sprint("s", i)}})
			}
			return err
		})
		report := passes(calmly(limited(firstDelay)), sim.Fault(sim.FaultSpec{Type: "api-error", Verb: "create", Count: failures}), secrets, sim.Assert(configMap("w")))
		Expect(report.Explored.Converge.Worst()).To(BeNumerically(">", 6*time.Minute))
	},
	Entry("whose backoff begins with seconds", 5*time.Second, 1, 7),
	Entry("whose backoff events have doubled", 5*time.Millisecond, 20, 3),
)

var _ = It("An apply waits for the late retry that ends a deletion", func() {
	held := configMap("held")
	held.Finalizers = []string{"example.com/slow"}
	slow := sim.Process("slow", func(ctx context.Context, config *rest.Config) error {
		maps := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("default")
		_, _ = maps.Create(ctx, held, metav1.CreateOptions{})
		return wait.PollUntilContextCancel(ctx, 15*time.Minute, false, func(ctx context.Context) (bool, error) {
			if live, err := maps.Get(ctx, held.Name, metav1.GetOptions{}); err == nil && live.DeletionTimestamp != nil {
				live.Finalizers = nil
				_, _ = maps.Update(ctx, live, metav1.UpdateOptions{})
			}
			return false, nil
		})
	})
	passes(calmly(slow), sim.Settle(), sim.Delete(held), sim.Apply(configMap("held")))
})
