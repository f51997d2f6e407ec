package host

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/go-logr/logr"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/metrics"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/reconsim/reconsim/sim/internal/compat"
)

// current is the host of the run under way.
var current atomic.Pointer[Host]

// active returns the host of the run that the caller is part of, or nil.
func active() *Host {
	if h := current.Load(); h != nil && compat.InBubble() {
		return h
	}
	return nil
}

// These are read without a lock, so they are set before any goroutine runs.
// Outside a run each behaves as it did.
func init() {
	// A nil channel never yields either, and waiting for it counts as idle.
	wait.NeverStop = nil

	compat.LiftErrorThrottle()
	metrics.RateLimiterLatency = throttleMeter{metrics.RateLimiterLatency}

	utilruntime.PanicHandlers = append(utilruntime.PanicHandlers, func(ctx context.Context, value any) {
		if h := active(); h != nil {
			h.Scheduler.Panicked(cmp.Or(ProcessOf(ctx), Current()), panicOf(value, "a worker or handler"))
		}
	})

	exit := klog.OsExit
	klog.OsExit = func(code int) {
		h := active()
		if h == nil {
			exit(code)
			return
		}
		h.Scheduler.Exited(Current(), fmt.Errorf("%s called klog.Fatal or klog.Exit", compat.Self().UserFrame()))
		runtime.Goexit()
	}
}

// changing guards the libraries' variables that have no lock of their own.
var changing sync.RWMutex

// Steady keeps those variables as they are until release is called, for a test
// that uses the libraries while another's campaign may begin or end.
func Steady() (release func()) {
	changing.RLock()
	return changing.RUnlock
}

// Prepare readies the process for a campaign. The result undoes what can be. It
// fails if the program was built with a version of a library that the hooks do not fit.
func Prepare() (restore func(), err error) {
	changing.Lock()
	defer changing.Unlock()
	if err := compat.Check(); err != nil {
		return nil, err
	}

	// The first call of Notify starts a goroutine, which must not belong to a bubble.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt)
	signal.Stop(signals)

	logs := klog.CaptureState()
	klog.SetLoggerWithOptions(logr.New(logSink{}), klog.ContextualLogger(true))
	// This does nothing if the program has set a logger. Without any, the library
	// keeps every logger that was derived from it, and complains after 30 seconds.
	ctrllog.SetLogger(logr.New(logSink{}))

	crash := utilruntime.ReallyCrash
	utilruntime.ReallyCrash = false
	// The first lets math/rand be seeded. The second has a fatal panic show the run's seed.
	undebug := addGODEBUG("randseednop=0,tracebacklabels=1")
	unseed, unallow := allowSeeding(), allowRestarts()
	return func() {
		changing.Lock()
		defer changing.Unlock()
		unallow()
		unseed()
		undebug()
		utilruntime.ReallyCrash = crash
		logs.Restore()
	}, nil
}

// addGODEBUG ignores errors, which only a malformed name gives.
func addGODEBUG(settings string) (restore func()) {
	const name = "GODEBUG"
	old, had := os.LookupEnv(name)
	_ = os.Setenv(name, old+","+settings)
	return func() {
		if _ = os.Unsetenv(name); had {
			_ = os.Setenv(name, old)
		}
	}
}

// Enter makes h the host that hears of logs, panics and exits, until leave is called.
func (h *Host) Enter() (leave func()) {
	current.Store(h)
	return func() { current.CompareAndSwap(h, nil) }
}
