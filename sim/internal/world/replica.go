package world

import (
	"context"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/loop"
	"github.com/reconsim/reconsim/sim/internal/rest"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// gracePeriod is how long a process has to end after SIGTERM, as a Pod has by default.
const gracePeriod = 30 * time.Second

// An Operator is a program under test.
type Operator struct {
	host.Operator
	// Replicas is the number of its processes. 0 stands for 1.
	Replicas int
}

// Title names it in a step.
func (o Operator) Title() string { return o.Name }

// A Replica is one place in which an operator runs, across its starts.
type Replica struct {
	// Name is the operator's, with a number from its second replica on.
	Name string
	// Program is what the next start runs.
	Program host.Operator
	// Pinned keeps [World.Revive] from cutting its downtime short.
	Pinned bool

	rest    *rest.Replica
	process atomic.Pointer[Process]
	// dueAt is when it starts if it is down, and when it is killed if it is terminating.
	dueAt  time.Time
	starts int
	// reconciles numbers those of each controller. An operator's replicas share it.
	reconciles map[string]int
}

// Process returns the live one, or nil. It may be called on any goroutine.
func (r *Replica) Process() *Process { return r.process.Load() }

// Ready reports whether the replica has a process that is up, and is to stay so.
func (r *Replica) Ready() bool {
	p := r.Process()
	return p != nil && p.Ready() && !p.terminating
}

// A Process is one start of a replica.
type Process struct {
	*host.Process
	// Name is the replica's, and Operator the operator's.
	Name, Operator string
	Replica        *Replica
	Reflectors     []*Reflector

	rest *rest.Process
	// fence ends when the process does. No call of its own gets past it.
	fence       context.Context
	shutFence   context.CancelFunc
	fenced      atomic.Int32
	terminating bool
	// offered holds the handlers whose next notification is a move.
	offered map[*host.Handler]bool
	// elects is set once it has asked for a Lease.
	elects  atomic.Bool
	renewed atomic.Pointer[renewal]
	// leased is set if a reconcile has written a Lease since the last one began.
	leased atomic.Bool
	// lease is the last that it has written.
	lease atomic.Pointer[coordinationv1.Lease]
}

// Elects reports whether the process takes part in a leader election.
func (p *Process) Elects() bool { return p.elects.Load() }

func (w *World) addReplicas() {
	for _, o := range w.Operators {
		reconciles := map[string]int{}
		for i := range max(o.Replicas, 1) {
			name := o.Name
			if i > 0 {
				name += "#" + strconv.Itoa(i+1)
			}
			w.Replicas = append(w.Replicas, &Replica{Name: name, Program: o.Operator, rest: w.Rest.AddReplica(name), reconciles: reconciles})
		}
	}
}

// Running returns the live processes. It may be called on any goroutine.
func (w *World) Running() []*Process {
	var running []*Process
	for _, r := range w.Replicas {
		if p := r.Process(); p != nil {
			running = append(running, p)
		}
	}
	return running
}

func (w *World) start(r *Replica) *Process {
	w.starting.Lock()
	defer w.starting.Unlock()
	p := &Process{Name: r.Name, Operator: r.Program.Name, Replica: r, offered: map[*host.Handler]bool{}}
	p.fence, p.shutFence = context.WithCancel(w.ctx)
	p.Process = w.host.Start(w.ctx, r.Program, transport{w, p})
	p.rest = r.rest.Started(p.Ready)
	w.processes[p.Process] = p
	r.process.Store(p)
	r.starts++
	return p
}

// tend starts or kills a replica that is due to, and offers what its watches and handlers have waiting.
func (w *World) tend(r *Replica) {
	p, due := r.Process(), !r.dueAt.IsZero() && !time.Now().Before(r.dueAt)
	switch {
	case p == nil && due:
		// Its goroutines drew random numbers as they raced to their end.
		host.Reseed(schedule.Mix(w.Seed, uint64(r.starts)))
		w.Push(&loop.Move{Name: r.Name + " restart", Rank: loop.First, Do: func() { w.restart(r) }})
		r.dueAt = time.Time{}
	case due:
		w.Note(r.Name, "stop", "is killed at the end of its grace period")
		w.Kill(p, 0)
	case p != nil:
		w.network.hasWebhooks = w.network.hasWebhooks || p.ServesWebhooks()
		w.offerNotifications(p)
		for _, reflector := range p.Reflectors {
			w.offerEvent(reflector)
		}
	}
}

func (w *World) restart(r *Replica) {
	w.Note(r.Name, "start", "starts again, with empty memory")
	w.pass(w.start(r), schedule.Point{Class: schedule.Restart, Lane: r.Name, Name: schedule.RestartOf(r.Name)})
}

// Kill ends a process at once. Its replica starts again after that long.
func (w *World) Kill(p *Process, down time.Duration) {
	p.Replica.rest.Forgive()
	w.stop(p, down)
}

// Terminate sends a process that is ready SIGTERM. It goes on working until it ends
// or its grace period does, and its replica then starts again.
func (w *World) Terminate(p *Process) {
	if !p.terminating {
		p.terminating, p.Replica.dueAt = true, time.Now().Add(gracePeriod)
		if p.Terminate(); !w.Inline {
			// The next move would race with the news on its way through the process, where a controller that is just starting may or may not wait for its queue.
			w.Sleep(compat.QueueShutdownTime)
		}
	}
}

// Revive starts the replicas that a fault is keeping down.
func (w *World) Revive() {
	for _, r := range w.Replicas {
		if r.Process() == nil && !r.rest.BackingOff() && !r.Pinned && !r.dueAt.IsZero() {
			r.startIn(0)
		}
	}
}

// startIn never starts at once: the goroutines of the last process have to be gone first.
func (r *Replica) startIn(down time.Duration) { r.dueAt = time.Now().Add(max(down, time.Millisecond)) }

func (w *World) stop(p *Process, down time.Duration) {
	w.kill(p)
	p.Replica.startIn(down)
}

func (w *World) kill(p *Process) {
	w.inspectCaches(p)
	for _, why := range p.Unhooked() {
		if !slices.Contains(w.Unhooked, why) {
			w.Unhooked = append(w.Unhooked, why)
		}
	}
	p.Kill()
	p.shutFence()
	p.Replica.process.Store(nil)
	p.Replica.rest.Stopped()
	w.vacateLease(p)
	delete(w.processes, p.Process)
	for _, reflector := range p.Reflectors {
		reflector.close()
	}
	w.Drop(func(m *loop.Move) bool { return m.Owner == p })
}

func (w *World) exited(p *Process, err error) {
	if p.terminating {
		w.Note(p.Name, "stop", "has shut down")
		w.Kill(p, 0)
		return
	}
	w.Note(p.Name, "stop", "exits").Err = err
	if missing := p.Missing(); missing != nil && err != nil {
		err = missing
	}
	w.stop(p, p.Replica.rest.Exited(err))
}

// InspectCaches looks for cached objects that an operator has changed in place.
func (w *World) InspectCaches() {
	for _, p := range w.Running() {
		w.inspectCaches(p)
	}
}

func (w *World) inspectCaches(p *Process) {
	for _, r := range p.Reflectors {
		if w.Over() || r.Informer == nil || w.Twist.Guarded != "" && r.Kind.Kind != w.Twist.Guarded {
			continue
		}
		if m := r.Informer.Mutation(); m != nil {
			w.Notice(trace.Mutation{Operator: p.Name, Object: r.object(m.Key), Before: m.Before, After: m.After})
		}
	}
}
