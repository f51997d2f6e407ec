package host

import (
	"context"
	"net/http"
	"runtime/pprof"
	"testing"
	"testing/synctest"
	"time"

	"github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// exits is a scheduler for plain processes that only return.
type exits struct {
	Scheduler
	errs chan error
}

func (e exits) Exited(_ *Process, err error) { e.errs <- err }

// replicas starts two processes of one operator, and expects both to return nil.
func replicas(t *testing.T, run func(context.Context) error) {
	synctest.Test(t, func(t *testing.T) {
		scheduler := exits{errs: make(chan error)}
		h := &Host{Scheduler: scheduler}
		defer h.Enter()()
		operator := Operator{Name: "twin", Run: func(ctx context.Context, _ *rest.Config) error { return run(ctx) }}
		h.Start(t.Context(), operator, http.DefaultTransport)
		second := h.Start(t.Context(), operator, http.DefaultTransport)
		g := gomega.NewWithT(t)
		g.Expect([]error{<-scheduler.errs, <-scheduler.errs}).To(gomega.HaveEach(gomega.Succeed()))
		g.Expect(Current()).To(gomega.BeNil())
		leave := second.Enter()
		g.Expect(Current()).To(gomega.BeIdenticalTo(second))
		leave()
		g.Expect(Current()).To(gomega.BeNil())
	})
}

func TestAGoroutineBelongsToTheProcessThatStartedIt(t *testing.T) {
	replicas(t, func(ctx context.Context) error {
		seen := make(chan *Process)
		pprof.Do(ctx, pprof.Labels("the operator's", "own"), func(context.Context) {
			go func() {
				time.Sleep(time.Second)
				seen <- Current()
			}()
		})
		if p := <-seen; p == nil || p != ProcessOf(ctx) || p != Current() {
			t.Errorf("a goroutine of %s belongs to %p", ProcessOf(ctx).label, p)
		}
		return nil
	})
}

func TestReplicasMayGiveTheirControllersOneName(t *testing.T) {
	nothing := reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) { return reconcile.Result{}, nil })
	replicas(t, func(context.Context) error {
		_, err := controller.NewUnmanaged("same", controller.Options{Reconciler: nothing})
		return err
	})
}
