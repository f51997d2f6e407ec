package host

import (
	"context"
	"errors"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/reconsim/reconsim/internal/exact/hook"
	"github.com/reconsim/reconsim/sim/internal/compat"
)

// A Main is one start of an operator's real main function.
type Main interface {
	// Run is called on the process's own goroutine.
	Run() error
	// Enter gives the calling goroutine, which the simulator started for main's code, the surroundings of main's own.
	Enter()
	// Ended returns the error of a main that has ended in some way, with what it logged last.
	Ended(how string) error
	// Terminate sends SIGTERM, and Kill follows the process's death.
	Terminate()
	Kill()
	Webhook(path string) http.Handler
	// Logged is given each error that the process logs.
	Logged(line string)
}

// managers is what a real main has made.
type managers struct {
	made, started, synced atomic.Int32
	// stopped is set once the Start of one has returned.
	stopped atomic.Bool
	// metrics is the address at which the last one would have served those.
	metrics atomic.Value
}

func (p *Process) startMain(operator Operator, transport http.RoundTripper) {
	p.main = operator.Main(p, resuming{transport, p})
	p.start(transport, func(*rest.Config) error { return p.main.Run() })
}

type newManager = func(*rest.Config, manager.Options) (manager.Manager, error)

// ManageMains hooks every manager that a real main makes.
func ManageMains() {
	hook.Named[func(newManager, *rest.Config, manager.Options) (manager.Manager, error)]("manager.New").Set(
		func(plain newManager, config *rest.Config, options manager.Options) (manager.Manager, error) {
			if p := Current(); p != nil && p.main != nil {
				return p.manage(plain, config, options)
			}
			return plain(config, options)
		})
}

// manage keeps main's options, except that its log goes to the story and it serves no metrics.
func (p *Process) manage(plain newManager, config *rest.Config, options manager.Options) (manager.Manager, error) {
	if options.MapperProvider == nil {
		options.MapperProvider = func(config *rest.Config, client *http.Client) (meta.RESTMapper, error) {
			return NewMapper(p.host.Mapper, config, client)
		}
	}
	p.managers.metrics.Store(options.Metrics.BindAddress)
	options.Logger, options.Metrics = logr.New(logSink{}), metricsserver.Options{BindAddress: "0"}
	options.BaseContext = p.baseContext(options.BaseContext)
	p.hookOptions(&options)
	p.managers.made.Add(1)
	mgr, err := plain(config, options)
	if err != nil {
		return nil, err
	}
	if !options.LeaderElection {
		compat.SpareElectionRecorder(mgr)
	}
	p.spareRenewals(mgr)
	p.followRecorders(mgr)
	m := &mainManager{hookedManager: hookedManager{Manager: mgr, process: p, serves: true}, synced: make(chan struct{})}
	return m, mgr.Add(syncSignal{m})
}

type mainManager struct {
	hookedManager
	synced chan struct{}
}

// Start stops the manager only once its caches have synced, since it would otherwise spin for ever.
func (m *mainManager) Start(ctx context.Context) error {
	m.process.managers.started.Add(1)
	defer m.process.managers.stopped.Store(true)
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	go func() {
		select {
		case <-m.synced:
		case <-running.Done():
		}
		select {
		case <-ctx.Done():
		case <-m.process.Done():
		case <-running.Done():
		}
		stop()
	}()
	return m.Manager.Start(running)
}

// A syncSignal is started right after the manager's caches have synced.
type syncSignal struct{ manager *mainManager }

func (syncSignal) NeedLeaderElection() bool { return false }

func (s syncSignal) Start(context.Context) error {
	s.manager.process.managers.synced.Add(1)
	close(s.manager.synced)
	return nil
}

// Managers reports whether main has made any, and whether all that it started have synced their caches.
func (p *Process) Managers() (made, synced bool) {
	started := p.managers.started.Load()
	return p.managers.made.Load() > 0, started > 0 && p.managers.synced.Load() == started
}

// ServesMetricsAt reports whether main has asked for metrics on the port, which are not served.
func (p *Process) ServesMetricsAt(port int) bool {
	address, asked := p.managers.metrics.Load().(string)
	return asked && (strings.HasSuffix(address, ":"+strconv.Itoa(port)) || address == "" && port == 8080)
}

// Up makes a real main ready. One with no manager is seen through its requests alone.
func (p *Process) Up() {
	if p.managers.made.Load() == 0 {
		p.host.opaque.Store(true)
		p.plain.Store(true)
	}
	p.ready.Store(true)
	p.host.Scheduler.Wake()
}

// quits reports whether a panic of main's own goroutine is only its way to exit: one on
// purpose, as in panic(err), before the process is ready or after its manager has stopped.
func (p *Process) quits(value any) bool {
	_, accident := value.(runtime.Error)
	return !accident && (!p.ready.Load() || p.managers.stopped.Load())
}

// Exit tells the scheduler that the process has ended by itself.
func (p *Process) Exit(err error) { p.host.Scheduler.Exited(p, err) }

// Panic tells the scheduler that the calling goroutine has taken the process with it.
func (p *Process) Panic(value any) {
	cause := panicOf(value, "a goroutine of "+p.Name)
	p.host.Scheduler.Panicked(p, cause)
	p.Exit(errors.New("panic: " + cause.Value))
}

// Print puts a line of the process's output into the story.
func (p *Process) Print(line string) {
	if p.host.Verbose && !p.Dead() {
		logSink{}.Info(0, line)
	}
}

// Cluster reads what the cluster has now, as a kubelet does.
func (p *Process) Cluster() client.Reader { return p.host.Cluster }

type admittingKey struct{}

// Admitting marks the context of a call of the process's webhook.
func (p *Process) Admitting(ctx context.Context) context.Context {
	return context.WithValue(p.own(ctx), admittingKey{}, true)
}
