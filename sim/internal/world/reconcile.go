package world

import (
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/loop"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

func (w *World) offerNotifications(p *Process) {
	for _, h := range p.Handlers() {
		if n, ok := h.Next(); ok && !p.offered[h] {
			w.offerNotification(p, h, n)
		}
	}
}

func (w *World) offerNotification(p *Process, h *host.Handler, n host.Notification) {
	p.offered[h] = true
	lane := p.Name + " " + h.Name()
	name := lane + " " + n.Verb + " " + n.Key
	m := newMove(loop.News, p, schedule.Point{Class: schedule.Notification, Lane: lane, Name: name}, func() {
		delete(p.offered, h)
		object := trace.SubjectOf(n.Key)
		if r := p.reflectorOf(h.Informer()); r != nil {
			object = r.object(n.Key)
		}
		e := &trace.Entry{Kind: trace.Notification, Name: name, Actor: p.Name, Lane: h.Informer().Name(), Verb: n.Verb, Object: object, Text: h.Controller()}
		if w.Twist.Guarded != "" {
			e.Stack = h.Code(n)
		}
		h.Deliver(w.Begin(e))
	})
	if w.Inline {
		// The handler might meet the reconcile at a mutex.
		m.Blocked = func() bool { return len(p.rest.InFlight()) > 0 && p.synced() }
	}
	w.offer(m)
}

// synced reports whether no informer is waiting for its first list, as one is
// that a reconcile in flight has just started.
func (p *Process) synced() bool {
	return !slices.ContainsFunc(p.Informers(), func(i *host.Informer) bool { return !i.HasSynced() })
}

func (w *World) offerReconcile(p *Process, r *trace.Reconcile, name string, open chan struct{}) {
	p.rest.Queued(r)
	m := newMove(loop.Work, p, schedule.Point{Class: schedule.Start, Lane: p.Name + " " + r.Controller, Name: name}, func() {
		// Inline calls and writes of Leases take no time, so a loop under a fault would keep that fault from ending.
		if p.leased.Swap(false) || w.Inline || w.Rest.Spinning() {
			w.spendLatency()
		}
		p.number(r)
		p.rest.Began(r)
		w.Begin(&trace.Entry{Kind: trace.Start, Name: name, Actor: p.Name, Lane: r.Controller, Reconcile: r})
		w.Rest.Reconciling(name, r)
		close(open)
	})
	m.Blocked = func() bool { return w.Inline && len(p.rest.InFlight()) > 0 || p.Syncing(r.Controller) }
	w.offer(m)
}

// number gives a reconcile that begins now its number, and the first worker that is free.
func (p *Process) number(r *trace.Reconcile) {
	p.Replica.reconciles[r.Controller]++
	r.Operator, r.Number, r.Began = p.Name, p.Replica.reconciles[r.Controller], time.Now()
	for r.Worker = 1; slices.ContainsFunc(p.rest.InFlight(), func(other *trace.Reconcile) bool {
		return other.Controller == r.Controller && other.Worker == r.Worker
	}); {
		r.Worker++
	}
}
