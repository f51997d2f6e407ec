package compat

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

var probes = []probe{
	{goRuntime, "tell virtual time from real time", InBubble},
	{goRuntime, "read a dump of the goroutines", readsGoroutines},
	{goRuntime, "tell which operator a goroutine belongs to", inheritsLabels},
	{controllerRuntime, "tell a controller's sources apart", countsSources},
	{controllerRuntime, "keep the controller names of two starts apart", separatesNames},
	{controllerRuntime, "see a controller's reconciles, its sources and its errors", hooksControllers},
}

func readsGoroutines() bool {
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(sleepBriefly)
	time.Sleep(time.Nanosecond)
	inside, _ := Goroutines()
	return len(inside) > 0 && inside[0].Wait() == Working &&
		slices.ContainsFunc(inside, func(g Goroutine) bool { return g.In(sleepBriefly) && g.Wait() == Idle })
}

func sleepBriefly() { time.Sleep(2 * time.Nanosecond) }

const probeName = "reconsim-self-test"

func inheritsLabels() bool {
	seen := make(chan string)
	undo := SetLabel(probeName, "set")
	go func() { seen <- Label(probeName) }()
	undo()
	return <-seen == "set" && Label(probeName) == ""
}

// A probeManager has just what building a controller needs.
type probeManager struct {
	manager.Manager
	names   *Names
	sources Sources
	named   []string
	log     probeLog
}

func (*probeManager) GetScheme() *runtime.Scheme     { return scheme.Scheme }
func (*probeManager) GetRESTMapper() meta.RESTMapper { return nil }
func (m *probeManager) GetLogger() logr.Logger       { return logr.New(&m.log) }

func (m *probeManager) GetControllerOptions() config.Controller {
	return m.names.Options(config.Controller{Logger: m.GetLogger()})
}

func (m *probeManager) GetCache() cache.Cache {
	m.named = append(m.named, m.sources.Next())
	return nil
}

func (m *probeManager) Add(runnable manager.Runnable) error {
	c, ok := ControllerOf(runnable)
	if !ok {
		return errors.New("not a controller")
	}
	m.sources.Added(c.Name())
	return m.names.Claim(c.Name())
}

type probeLog struct{ sawFailure bool }

func (*probeLog) Init(logr.RuntimeInfo)            {}
func (*probeLog) Enabled(int) bool                 { return false }
func (*probeLog) Info(int, string, ...any)         {}
func (l *probeLog) WithValues(...any) logr.LogSink { return l }
func (l *probeLog) WithName(string) logr.LogSink   { return l }

func (l *probeLog) Error(_ error, message string, _ ...any) {
	l.sawFailure = l.sawFailure || IsReconcilerError(message)
}

var succeeds = reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) { return reconcile.Result{}, nil })

func countsSources() bool {
	m := &probeManager{names: NewNames()}
	defer m.names.Release()
	err := builder.ControllerManagedBy(m).For(&corev1.Secret{}).Owns(&corev1.ConfigMap{}).Complete(succeeds)
	return err == nil && slices.Equal(m.named, []string{"secret#1", "secret#2"})
}

func separatesNames() bool {
	first, second := &probeManager{names: NewNames()}, &probeManager{names: NewNames()}
	accepts := func(m *probeManager, skip *bool) bool {
		defer m.names.Release()
		_, err := controller.New(probeName, m, controller.Options{Reconciler: succeeds, SkipNameValidation: skip})
		return err == nil
	}
	return accepts(first, nil) && accepts(second, nil) && !accepts(first, nil) && accepts(first, ptr.To(true))
}

func hooksControllers() bool {
	m := &probeManager{names: NewNames()}
	defer m.names.Release()
	made, err := controller.New(probeName, m, controller.Options{Reconciler: succeeds})
	if err != nil {
		return false
	}
	c, _ := ControllerOf(made)
	*c.Reconciler() = reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) {
		return reconcile.Result{}, reconcile.TerminalError(errors.New(probeName))
	})
	undo := func() {}
	defer func() { undo() }()
	c.OnQueue(func(name string) string {
		undo = SetLabel(probeName, name)
		return ""
	})
	var owner string
	err = made.Watch(source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		owner = Label(probeName)
		queue.Add(reconcile.Request{})
		return nil
	}))
	ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	return err == nil && made.Start(ctx) == nil && owner == probeName && m.log.sawFailure
}
