package engine

import (
	"context"
	"errors"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing/synctest"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/exact/seeded"
	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/bubble"
	"github.com/reconsim/reconsim/sim/internal/builtin"
	"github.com/reconsim/reconsim/sim/internal/checks"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/truth"
)

// epoch is the earliest that a run begins. A bubble's clock starts in 2000, when
// no certificate is valid yet.
var epoch = time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)

const (
	// startSpread is how far apart runs begin, so that dates differ among them.
	startSpread = 30 * 24 * time.Hour
	// shutdownTime outlasts a manager's graceful shutdown.
	shutdownTime = 35 * time.Second
)

// underWay is the run that the process is making.
var underWay atomic.Pointer[run]

type run struct {
	Spec
	Result
	over bool

	// outer is the campaign's context, whose channel nothing here may wait on.
	outer  context.Context
	ctx    context.Context
	abort  context.CancelFunc
	bubble *bubble.Bubble
	began  time.Time

	server *apiserver.Server
	truth  *truth.Reader
	host   *host.Host
	actors []*actor
	timers *builtin.Set
	// syncing is set while a built-in controller is at work. They share a cache, so the others wait.
	syncing bool
	user    client.Client
	// doing is the Do step under way, and userCalls counts its requests that wait.
	doing     *trace.Entry
	userCalls int

	inbox
	queue
	operators []*operator
	processes map[*host.Process]*process
	placed    []*placed
	activity

	ledger  state.Ledger
	outcome checks.Outcome
	// conditions makes the user's conditions run one at a time, and judging is set meanwhile.
	conditions sync.Mutex
	judging    atomic.Bool
}

// Run makes one run. The caller has called host.Prepare, and makes no other run meanwhile.
func Run(ctx context.Context, spec Spec) *Result {
	defer seeded.Begin()()
	r := &run{Spec: spec, outer: ctx, processes: map[*host.Process]*process{}}
	r.host = &host.Host{Scheduler: hooks{r}, Scheme: r.Scheme, Mapper: r.Mapper, Seed: r.Seed, Verbose: r.Verbose, Unthrottled: r.Inline}
	defer r.host.Enter()()
	defer underWay.Store(nil)
	if hang := bubble.Run(ctx.Done(), r.live, func() { r.abort() }); hang != nil {
		return &Result{Hang: hang}
	}
	if r.Outcome == nil {
		// Unless the run has ended for a reason, the bubble has deadlocked under the scheduler.
		r.end(Result{Unfinished: errors.New("a condition, a reactor or BeforeRun blocks for ever; they must return without waiting for an operator")})
	}
	result := r.Result
	result.History, result.Departures = r.ledger.History, r.Schedule.Made()
	return &result
}

func (r *run) live(b *bubble.Bubble) {
	seeded.Reseed(r.Seed)
	host.Reseed(r.Seed)
	if r.Begin.IsZero() {
		r.Begin = epoch.Add(time.Duration(schedule.Hash(r.Seed, "start") % uint64(startSpread)))
	}
	time.Sleep(time.Until(r.Begin))
	r.bubble, r.began, r.wake = b, time.Now(), make(chan struct{}, 1)
	r.ctx, r.abort = context.WithCancel(context.WithoutCancel(r.outer))
	defer r.tearDown()
	r.build()
	if r.BeforeRun != nil {
		r.guarded("BeforeRun or an external's Reset", r.BeforeRun)
	}
	underWay.Store(r)
	for _, o := range r.operators {
		r.start(o)
	}
	if r.makeSteps() {
		r.conclude()
	}
}

func (r *run) build() {
	r.Fired = map[schedule.Type]int{}
	r.loops.Ledger = &r.ledger
	r.progress.Last, r.disturbed = r.began, r.began
	for _, o := range r.World.Operators {
		r.operators = append(r.operators, &operator{Operator: o})
	}
	r.server = apiserver.New(apiserver.Config{Definitions: r.Definitions, Seed: r.Seed, Policy: r.Policy, OnChange: r.onChange, Webhook: r.webhook})
	r.truth = &truth.Reader{Server: r.server, Scheme: r.Scheme}
	config := r.Builtins
	config.Seed = r.Seed
	r.timers = builtin.New(r.server, config)
	for _, a := range r.timers.Actors() {
		r.actors = append(r.actors, &actor{Actor: a})
	}
}

// tearDown also runs when the user's code has ended the scheduler's goroutine.
func (r *run) tearDown() {
	r.drain()
	r.over = true
	for _, o := range r.operators {
		if p := o.current.Load(); p != nil {
			r.kill(p)
		}
	}
	r.abort()
	time.Sleep(shutdownTime)
	synctest.Wait()
}

// guarded calls the user's test code, and ends the run if that does not return.
// It may be called on any goroutine.
func (r *run) guarded(where string, f func()) {
	returned := false
	defer func() {
		if value := recover(); !returned {
			escape := &Escape{Where: where, Value: value, Stack: string(debug.Stack())}
			r.post(func() { r.end(Result{Err: escape}) })
		}
	}()
	f()
	returned = true
}

// end stops the run, for the first reason that it is given.
func (r *run) end(reason Result) {
	if !r.over {
		r.over = true
		r.Failure, r.Err, r.Unfinished = reason.Failure, reason.Err, reason.Unfinished
	}
}

// report takes the result of a check, which may be nil.
func (r *run) report(f *checks.Failure) {
	switch {
	case f == nil || r.over || r.Rules.Hide(f):
	case f.Warning:
		r.Warnings = append(r.Warnings, f)
	default:
		r.end(Result{Failure: f})
	}
}

// record adds an entry to the trace.
func (r *run) record(e *trace.Entry) *trace.Entry {
	e.At = time.Since(r.began)
	r.Trace = append(r.Trace, e)
	return e
}

func (r *run) note(actor, text string) {
	r.current = r.record(&trace.Entry{Kind: trace.Note, Actor: actor, Name: actor + " " + text, Text: text})
}
