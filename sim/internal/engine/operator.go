package engine

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// An operator that exits is started again as by a kubelet.
const (
	firstRestartDelay = time.Second
	maxRestartDelay   = 5 * time.Minute
	// steadyAfter is how long a process has to live for its earlier exits to be forgotten.
	steadyAfter = 10 * time.Minute
)

// An operator is a program under test, across its starts.
type operator struct {
	host.Operator
	// current is nil while the operator is down.
	current   atomic.Pointer[process]
	restartAt time.Time
	starts    int
	// pinned is set if it is down by a fault that the user placed.
	pinned bool
	// exits counts those in a row that no fault caused, and lastExit is the error of the last.
	exits    int
	lastExit error
	// counts numbers the reconciles of each controller.
	counts map[string]int
	// frozenAt, if set, is the version of the replica that the next start lists from.
	frozenAt  uint64
	frozenFor time.Duration
}

// A process is one start of an operator.
type process struct {
	*host.Process
	operator *operator
	began    time.Time
	// fence ends when the process does. No call of its own gets past it.
	fence     context.Context
	shutFence context.CancelFunc
	fenced    atomic.Int32

	lanes []*lane
	// offered holds the handlers whose next notification is a move.
	offered  map[*host.Handler]bool
	inFlight []*trace.Reconcile
	keys     map[string]*keyState
	bursts   map[string]*schedule.Departure
	hidden   hiddenQueue
	// staleAt, if set, is the version that its first lists are answered from.
	staleAt  uint64
	staleFor time.Duration
}

func (r *run) start(o *operator) {
	p := &process{operator: o, began: time.Now(), offered: map[*host.Handler]bool{}, keys: map[string]*keyState{}}
	p.fence, p.shutFence = context.WithCancel(r.ctx)
	p.Process = r.host.Start(r.ctx, o.Operator, transport{run: r, process: p, name: o.Name})
	r.processes[p.Process] = p
	o.current.Store(p)
	o.starts++
}

func (r *run) restart(o *operator) {
	r.note(o.Name, "starts again, with empty memory")
	r.start(o)
	m := &move{process: o.current.Load()}
	r.decide(m, schedule.Point{Class: schedule.Restart, Lane: o.Name, Name: o.Name + " restart"})
	for _, d := range m.strikes {
		r.strike(m, d)
	}
	if o.frozenAt != 0 {
		r.serveStale(m.process, &schedule.Departure{Type: schedule.StaleReplica, For: o.frozenFor}, o.frozenAt)
		o.frozenAt = 0
	}
}

// kill ends a process at once.
func (r *run) kill(p *process) {
	r.checkCaches(p)
	for _, why := range p.Unhooked() {
		if !slices.Contains(r.Unhooked, why) {
			r.Unhooked = append(r.Unhooked, why)
		}
	}
	p.Kill()
	p.shutFence()
	r.dying = true
	p.operator.current.Store(nil)
	delete(r.processes, p.Process)
	for _, l := range p.lanes {
		l.close()
	}
	r.drop(func(m *move) bool { return m.process == p })
	r.retries.Forget(func(who string) bool { return who == p.Name || p.operator.counts[who] > 0 })
}

// stop kills a process, which starts again after a while.
func (r *run) stop(p *process, down time.Duration) {
	r.kill(p)
	// Never at once: its goroutines have to be gone first.
	p.operator.restartAt = time.Now().Add(max(down, time.Millisecond))
}

func (r *run) exited(p *process, err error) {
	o := p.operator
	if time.Since(p.began) > steadyAfter || p.began.Before(r.disturbed) {
		o.exits = 0
	}
	o.exits, o.lastExit = o.exits+1, err
	if missing := p.Missing(); missing != nil && err != nil {
		o.lastExit = missing
	}
	r.current = r.record(&trace.Entry{Kind: trace.Note, Actor: o.Name, Name: o.Name + " exits", Text: "exits", Err: err})
	r.stop(p, min(firstRestartDelay<<min(2*(o.exits-1), 10), maxRestartDelay))
}

// misconfigured reports whether an operator's error is about how the test set it up.
func misconfigured(err error) bool {
	var setup *host.SetupError
	return errors.As(err, &setup) || host.IsMissingKind(err)
}

// tend starts an operator that is due to, and offers what its watches and handlers have waiting.
func (r *run) tend(o *operator) {
	p := o.current.Load()
	if p == nil {
		if !time.Now().Before(o.restartAt) {
			// Its goroutines drew random numbers as they raced to their end.
			host.Reseed(schedule.Mix(r.Seed, uint64(o.starts)))
			r.push(&move{rank: userRank, make: func() { r.restart(o) }})
			o.restartAt = never
		}
		return
	}
	r.hasWebhooks = r.hasWebhooks || p.ServesWebhooks()
	for _, h := range p.Handlers() {
		r.offerNotification(p, h)
	}
	for _, l := range p.lanes {
		r.offerEvent(l)
	}
}

var never = epoch.AddDate(200, 0, 0)

// webhook returns the handler that a running operator serves at the path, or nil.
func (r *run) webhook(path string) http.Handler {
	for _, o := range r.operators {
		if p := o.current.Load(); p != nil {
			if handler := p.Webhook(path); handler != nil {
				return handler
			}
		}
	}
	return nil
}

// running returns the live processes.
func (r *run) running() []*process {
	var running []*process
	for _, o := range r.operators {
		if p := o.current.Load(); p != nil {
			running = append(running, p)
		}
	}
	return running
}

// suspect returns the process that is most likely running now, for a sign that names none.
// What a process says as it dies is nobody's.
func (r *run) suspect() *process {
	if r.dying {
		return nil
	}
	running := r.running()
	for _, p := range running {
		if r.current != nil && r.current.Actor == p.Name {
			return p
		}
	}
	if len(running) == 0 {
		return nil
	}
	return running[0]
}
