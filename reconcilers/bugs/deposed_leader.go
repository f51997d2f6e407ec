package bugs

import (
	"context"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/uuid"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// DeposedLeader elects a leader, which hands each Widget a number of its own. Its worker
// outlives its Lease, so after a failover two processes count, and two Widgets get one number.
// The fix ends the process with its leadership.
//
// From the MinIO Operator, https://github.com/minio/operator/pull/2309.
func DeposedLeader(ctx context.Context, config *rest.Config, variant Variant) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	leases, err := coordinationv1.NewForConfig(config)
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta: metav1.ObjectMeta{Namespace: "default", Name: "numbers"}, Client: leases,
			LockConfig: resourcelock.ResourceLockConfig{Identity: string(uuid.NewUUID())},
		},
		LeaseDuration: 15 * time.Second, RenewDeadline: 10 * time.Second, RetryPeriod: 2 * time.Second,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(context.Context) { ended <- numberWidgets(ctx, config); stop() },
			OnStoppedLeading: func() {
				if variant == Fixed {
					stop()
				}
			},
		},
	})
	select {
	case err = <-ended:
	case <-ctx.Done():
	}
	return err
}

// numberWidgets reads the numbers in use once. From then on it trusts its own count.
func numberWidgets(ctx context.Context, config *rest.Config) error {
	loop, err := newWidgetLoop(ctx, config)
	if err != nil {
		return err
	}
	all, err := loop.client.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	last := 0
	for i := range all.Items {
		last = max(last, numberOf(&all.Items[i]))
	}
	return loop.run(ctx, func(ctx context.Context, w *unstructured.Unstructured) error {
		if numberOf(w) != 0 {
			return nil
		}
		last++
		w = w.DeepCopy()
		w.Object["status"] = map[string]any{"value": strconv.Itoa(last)}
		_, err := loop.client.Namespace(w.GetNamespace()).UpdateStatus(ctx, w, metav1.UpdateOptions{})
		return err
	})
}

func numberOf(w *unstructured.Unstructured) int {
	text, _, _ := unstructured.NestedString(w.Object, "status", "value")
	n, _ := strconv.Atoi(text)
	return n
}
