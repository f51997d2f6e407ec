package host

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/manager"
)

type warmable interface {
	manager.Runnable
	manager.LeaderElectionRunnable
	Warmup(context.Context) error
}

// A warming is a controller whose Start waits for the end of its Warmup on a channel. It
// would otherwise wait for a mutex that Warmup holds, and its bubble would never be idle.
type warming struct {
	warmable
	warm chan struct{}
}

func (w warming) Warmup(ctx context.Context) error {
	defer close(w.warm)
	return w.warmable.Warmup(ctx)
}

func (w warming) Start(ctx context.Context) error {
	select {
	case <-w.warm:
		return w.warmable.Start(ctx)
	case <-ctx.Done():
		return nil
	}
}
