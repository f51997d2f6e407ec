package world

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/builtin"
	"github.com/reconsim/reconsim/sim/internal/console"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/loop"
	"github.com/reconsim/reconsim/sim/internal/rbac"
	"github.com/reconsim/reconsim/sim/internal/rest"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/truth"
)

// shutdownTime outlasts a manager's graceful shutdown.
const shutdownTime = 35 * time.Second

// A Config is what all the worlds of a campaign share. sim.Config documents most of it.
type Config struct {
	Scheme      *runtime.Scheme
	Definitions *apiserver.Definitions
	Mapper      meta.RESTMapper
	Builtins    builtin.Config
	Containers  console.Fakes
	Operators   []Operator
	// Policy is nil if operators may do anything.
	Policy *rbac.Policy
	Quiet  time.Duration
	// EditServer, if set, may change how the API server is made.
	EditServer func(apiserver.Config) apiserver.Config
}

// Discover sets the Mapper.
func (c *Config) Discover() (err error) {
	c.Mapper, err = host.Discover(direct{apiserver.New(apiserver.Config{Definitions: c.Definitions})})
	return err
}

// Options set one world apart from another.
type Options struct {
	Seed uint64
	// Latency is the virtual time that a request usually takes.
	Latency time.Duration
	// Inline serves calls on their callers' goroutines, and starts one reconcile at a
	// time, for operators that hold a mutex across a request.
	Inline bool
	// Verbose also records logs and cache reads.
	Verbose bool
	Twist   trace.Twist
}

// Hooks connect a world to its run.
type Hooks struct {
	// Idle is called whenever every goroutine has become idle.
	Idle func()
	// Offered is shown each move before it joins the queue.
	Offered func(*Move)
	// Gathered is called once the queue has all the moves that are possible. It
	// reports whether it has woken goroutines.
	Gathered func() (woke bool)
	Notice   func(trace.Fact)
	// Stored is called after each write, on the goroutine that wrote and before anyone
	// else can. The object is zero after a call of an external service.
	Stored func(trace.Ref)
	// Requested is shown each request of an operator, on any goroutine.
	Requested func(*apiserver.Request)
}

// A World is the cluster of one run.
type World struct {
	*Config
	Options
	*loop.Loop
	Rest   *rest.Tracker
	Server *apiserver.Server
	// Truth reads the server with no cache in between.
	Truth  *truth.Reader
	Ledger state.Ledger
	// Cluster is the built-in controllers.
	Cluster  *builtin.Set
	Replicas []*Replica
	// Current is the move that the operators' goroutines are reacting to.
	Current *trace.Entry
	// Unhooked says why the reconciles of some controllers were not moves.
	Unhooked []string

	hooks     Hooks
	ctx       context.Context
	host      *host.Host
	processes map[*host.Process]*Process
	builtins  builtins
	network   network
	leases    leases
	// restoring is set while the cluster holds only a part of what another one held.
	restoring bool
	// logs counts the log lines of a verbose run.
	logs int
	// starting is held while a process already runs and is not yet known as its replica's.
	starting sync.RWMutex
}

// underWay is the world of the run that this process is making.
var underWay atomic.Pointer[World]

// New returns a world that has yet to be built, and makes it the one that hears of
// operators' logs, panics and exits until leave is called. It is called outside the bubble.
func New(config *Config, options Options, hooks Hooks) (w *World, leave func()) {
	w = &World{Config: config, Options: options, hooks: hooks, processes: map[*host.Process]*Process{}}
	w.host = &host.Host{
		Scheduler: observer{w}, Scheme: w.Scheme, Mapper: w.Mapper, Seed: w.Seed, Verbose: w.Verbose, Twist: w.Twist, Unthrottled: w.Inline,
		Console: console.Console{Fakes: w.Containers, Call: CallExternal},
	}
	leaveHost := w.host.Enter()
	return w, func() {
		underWay.Store(nil)
		leaveHost()
	}
}

// Build makes the cluster, inside the bubble. The calling goroutine becomes the scheduler.
func (w *World) Build(ctx context.Context) {
	w.ctx = ctx
	w.Loop = loop.New(loop.Hooks{
		Idle: w.hooks.Idle, Gather: w.gather, Pausing: w.pausing,
		Moving: func() { w.Rest.Moving() }, Woken: func() { w.Rest.Woken() },
	})
	w.Rest = rest.NewTracker(w, &w.Ledger, w.Quiet)
	server := apiserver.Config{Definitions: w.Definitions, Seed: w.Seed, Policy: w.Policy, OnChange: w.onChange, Webhook: w.webhook}
	if w.EditServer != nil {
		server = w.EditServer(server)
	}
	w.Server = apiserver.New(server)
	w.Truth = &truth.Reader{Server: w.Server, Scheme: w.Scheme}
	w.install()
	w.buildControllers()
	w.addReplicas()
}

// Start starts the operators.
func (w *World) Start() {
	underWay.Store(w)
	for _, r := range w.Replicas {
		w.start(r)
	}
}

// End kills the operators, calls abort, and gives the goroutines time to end.
func (w *World) End(abort func()) {
	w.Drain()
	w.Stop(nil)
	for _, p := range w.Running() {
		w.kill(p)
	}
	abort()
	w.Close(shutdownTime)
}

// Context ends with the run.
func (w *World) Context() context.Context { return w.ctx }

// Notice tells the run of a fact.
func (w *World) Notice(fact trace.Fact) {
	if stuck, ok := fact.(trace.Stuck); ok {
		if waiting := host.Reconciling(); len(waiting) > 0 {
			stuck.Frame, stuck.Stack = waiting[0].UserFrame(), waiting[0].Trimmed()
		}
		fact = stuck
	}
	w.hooks.Notice(fact)
}

// Begin records a move, which is then what the operators react to.
func (w *World) Begin(e *trace.Entry) *trace.Entry {
	w.Current = w.Record(e)
	return e
}

// Note records something that is no decision, but belongs in a story. verb is a word for it.
func (w *World) Note(actor, verb, text string) *trace.Entry {
	return w.Begin(&trace.Entry{Kind: trace.Note, Actor: actor, Name: actor + " " + text, Verb: verb, Text: text})
}

func (w *World) gather() bool {
	if w.Twist.Guarded != "" {
		w.InspectCaches()
	}
	for _, r := range w.Replicas {
		w.tend(r)
	}
	w.offerBuiltins()
	w.offerAPIServiceCheck()
	return w.hooks.Gathered()
}

// pausing returns the first moment before limit at which the world has something to do.
func (w *World) pausing(now, limit time.Time) time.Time {
	consider := func(at time.Time) {
		if at.After(now) && at.Before(limit) {
			limit = at
		}
	}
	if !w.builtins.syncing {
		at, _ := w.Cluster.NextWake()
		consider(at)
	}
	for _, r := range w.Replicas {
		consider(r.dueAt)
		if p := r.Process(); p != nil {
			for _, reflector := range p.Reflectors {
				consider(reflector.timeoutAt)
			}
		}
	}
	w.Current = nil
	w.Rest.Pausing()
	return limit
}
