package host

import (
	"context"
	"fmt"
	"net/http"
	"sync"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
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
	options := p.managerOptions(operator)
	mgr, err := manager.New(config, options)
	if err != nil {
		return nil, err
	}
	if !options.LeaderElection {
		spareElectionRecorder(mgr)
	}
	if err := mgr.Add(readySignal{p}); err != nil {
		return nil, err
	}
	return mgr, operator.Setup(&hookedManager{Manager: mgr, process: p})
}

func setupPanic(p Panic) error {
	if p.inSignalHandler() {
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
	options.Controller.SkipNameValidation = ptr.To(true)
	options.LeaderElectionConfig = nil
	if options.LeaderElectionNamespace == "" {
		options.LeaderElectionNamespace = metav1.NamespaceDefault
	}
	options.BaseContext = p.baseContext(options.BaseContext)
	options.Cache.NewInformer = p.hookInformers(options.Cache)
	return options
}

// baseContext keeps the values of the user's own, whose channel may be from
// outside the bubble.
func (p *Process) baseContext(users manager.BaseContextFunc) manager.BaseContextFunc {
	if users == nil {
		return func() context.Context { return p.ctx }
	}
	return func() context.Context {
		ctx, cancel := context.WithCancel(context.WithValue(context.WithoutCancel(users()), processKey{}, p))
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

	mu sync.Mutex
	// last is the newest source. A builder adds its controller and then asks for
	// the cache once for each of its sources, which gives each a stable name.
	last  source
	names map[string]int
}

func (m *hookedManager) Add(runnable manager.Runnable) error {
	if _, listens := runnable.(*manager.Server); listens {
		return nil
	}
	if c, ok := controllerOf(runnable); ok {
		m.process.hookController(c, m.enrol(c.name()))
	}
	return m.Manager.Add(runnable)
}

// enrol returns a name that no other controller of the manager has.
func (m *hookedManager) enrol(name string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.names == nil {
		m.names = map[string]int{}
	}
	if m.names[name]++; m.names[name] > 1 {
		name = fmt.Sprintf("%s-%d", name, m.names[name])
	}
	m.last = source{controller: name}
	return name
}

func (m *hookedManager) GetCache() cache.Cache {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.last.number++
	return sourceCache{Cache: m.Manager.GetCache(), process: m.process, source: m.last}
}
