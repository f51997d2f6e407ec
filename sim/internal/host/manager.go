package host

import (
	"context"
	"fmt"
	"net/http"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/reconsim/reconsim/sim/internal/compat"
)

func (p *Process) runManager(ctx context.Context, operator Operator, config *rest.Config) error {
	mgr, err := p.buildManager(operator, config)
	if err != nil {
		return &SetupError{err}
	}
	return mgr.Start(ctx)
}

func (p *Process) buildManager(operator Operator, config *rest.Config) (_ manager.Manager, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = setupPanic(panicOf(r, ""))
		}
	}()
	defer p.names.Release()
	options := p.managerOptions(operator)
	mgr, err := manager.New(config, options)
	if err != nil {
		return nil, err
	}
	if !options.LeaderElection {
		compat.SpareElectionRecorder(mgr)
	}
	p.followRecorders(mgr)
	p.built.Store(&mgr)
	if err := mgr.Add(readySignal{p}); err != nil {
		return nil, err
	}
	return mgr, operator.Setup(&hookedManager{Manager: mgr, process: p})
}

func setupPanic(p Panic) error {
	if p.Goroutine.InSignalSetup() {
		return errSignalHandler
	}
	return fmt.Errorf("panic in %s: %s (setup is called again at every start, so guard what works only once, "+
		"such as defining flags, with a sync.Once)", p.Goroutine.UserFrame(), p.Value)
}

// managerOptions are the user's, less all that would open a socket.
func (p *Process) managerOptions(operator Operator) manager.Options {
	options := manager.Options{
		Scheme: p.host.Scheme,
		Logger: logr.New(logSink{}),
		MapperProvider: func(config *rest.Config, client *http.Client) (meta.RESTMapper, error) {
			return NewMapper(p.host.Mapper, config, client)
		},
	}
	for _, edit := range operator.Options {
		edit(&options)
	}
	options.Metrics = metricsserver.Options{BindAddress: "0"}
	options.HealthProbeBindAddress, options.PprofBindAddress = "", ""
	options.WebhookServer = &p.webhooks
	options.LeaderElectionConfig = nil
	if options.LeaderElectionNamespace == "" {
		options.LeaderElectionNamespace = metav1.NamespaceDefault
	}
	options.BaseContext = p.baseContext(options.BaseContext)
	p.hookOptions(&options)
	return options
}

// hookOptions hooks a manager's cache, and its client unless the user builds that.
func (p *Process) hookOptions(options *manager.Options) {
	p.hookCache(options)
	if options.NewClient == nil {
		options.NewClient = newClient
	}
}

// baseContext keeps the values of the user's own, whose channel may be from
// outside the bubble.
func (p *Process) baseContext(users manager.BaseContextFunc) manager.BaseContextFunc {
	if users == nil {
		return func() context.Context { return p.ctx }
	}
	return func() context.Context {
		ctx, cancel := context.WithCancel(p.own(context.WithoutCancel(users())))
		context.AfterFunc(p.ctx, cancel)
		return ctx
	}
}

// A readySignal is started right after the manager's caches have synced.
type readySignal struct{ process *Process }

func (readySignal) NeedLeaderElection() bool { return false }

func (s readySignal) Start(context.Context) error {
	s.process.ready.Store(true)
	if s.process.Dead() {
		s.process.stop()
	}
	s.process.host.Scheduler.Wake()
	return nil
}

// A hookedManager is what the user's setup is given.
type hookedManager struct {
	manager.Manager
	process *Process
	sources compat.Sources
	// serves keeps the manager's HTTP servers, for an operator whose network is in memory.
	serves bool
}

func (m *hookedManager) GetControllerOptions() config.Controller {
	return m.process.names.Options(m.Manager.GetControllerOptions())
}

func (m *hookedManager) Add(runnable manager.Runnable) error {
	if _, listens := runnable.(*manager.Server); listens && !m.serves {
		return nil
	}
	if c, ok := compat.ControllerOf(runnable); ok {
		if err := m.process.names.Claim(c.Name()); err != nil {
			return err
		}
		m.process.hookController(c, m.sources.Added(c.Name()))
		if controller, ok := runnable.(warmable); ok && c.WarmsUp() {
			runnable = warming{controller, make(chan struct{})}
		}
	}
	switch runnable.(type) {
	case cluster.Cluster, cache.Cache:
		m.process.noteUnhookedCache("A second cache of " + m.process.Name)
	}
	return m.Manager.Add(runnable)
}

func (m *hookedManager) GetCache() cache.Cache {
	setup, _ := Caller()
	return sourceCache{Cache: m.Manager.GetCache(), process: m.process, source: source{m.sources.Next(), setup}}
}
