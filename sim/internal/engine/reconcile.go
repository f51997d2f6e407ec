package engine

import (
	"slices"
	"strings"
	"time"

	"github.com/reconsim/reconsim/sim/internal/checks"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// shortestPoll is the least RequeueAfter that counts as a timer. A shorter one, such
// as a 30 that lacks its unit, makes a hot loop.
const shortestPoll = time.Millisecond

// A keyState is what a controller's last reconcile of one key asked for.
type keyState struct {
	// earliest and latest bound when its timer is due.
	earliest, latest time.Time
	// period is the RequeueAfter, and backoffs counts the retries in a row.
	period   time.Duration
	backoffs int
	// polled is when a timer last brought a reconcile about.
	polled time.Time
}

func keyOf(reconcile *trace.Reconcile) string { return reconcile.Controller + " " + reconcile.Key }

// subjectOf is the object of a reconcile, whose kind the scheduler does not know.
func subjectOf(key string) trace.Ref {
	if namespace, name, ok := strings.Cut(key, "/"); ok {
		return trace.Ref{Namespace: namespace, Name: name}
	}
	return trace.Ref{Name: key}
}

func (r *run) offerNotification(p *process, h *host.Handler) {
	n, ok := h.Next()
	if !ok || p.offered[h] {
		return
	}
	p.offered[h] = true
	lane := p.Name + " " + h.Name()
	name := lane + " " + n.Verb + " " + n.Key
	m := &move{rank: newsRank, process: p, blocked: r.oneAtATime(p), make: func() {
		delete(p.offered, h)
		object := subjectOf(n.Key)
		if l := p.laneOf(h.Informer()); l != nil {
			object.Group, object.Kind = l.kind.Group, l.kind.Kind
		}
		r.current = r.record(&trace.Entry{
			Kind: trace.Notification, Name: name, Actor: p.Name, Lane: h.Informer().Name(), Verb: n.Verb, Object: object, Text: h.Controller(),
		})
		h.Deliver()
	}}
	r.offer(m, schedule.Point{Class: schedule.Notification, Lane: lane, Name: name})
}

// oneAtATime keeps an inline run's goroutines from meeting at a mutex.
func (r *run) oneAtATime(p *process) func() bool {
	if !r.Inline {
		return nil
	}
	return func() bool { return len(p.inFlight) > 0 && p.synced() }
}

// synced reports whether no informer is waiting for its first list, as one is
// that a reconcile in flight has just started.
func (p *process) synced() bool {
	return !slices.ContainsFunc(p.Informers(), func(i *host.Informer) bool { return !i.HasSynced() })
}

func (r *run) offerReconcile(p *process, reconcile *trace.Reconcile, name string, open chan struct{}) {
	if key := p.keys[keyOf(reconcile)]; key != nil {
		reconcile.Paced = !time.Now().Before(key.earliest) && (key.period == 0 || key.period >= shortestPoll)
	}
	blocked := func() bool { return r.Inline && len(p.inFlight) > 0 || p.Syncing(reconcile.Controller) }
	r.offer(&move{rank: workRank, process: p, blocked: blocked, make: func() {
		if !time.Now().After(r.spinUntil.Add(shortestPoll)) {
			r.spendLatency()
		}
		r.beginReconcile(p, reconcile, name)
		close(open)
	}}, schedule.Point{Class: schedule.Start, Lane: p.Name + " " + reconcile.Controller, Name: name})
}

func (r *run) beginReconcile(p *process, reconcile *trace.Reconcile, name string) {
	o := p.operator
	if o.counts == nil {
		o.counts = map[string]int{}
	}
	o.counts[reconcile.Controller]++
	reconcile.Number, reconcile.Began = o.counts[reconcile.Controller], time.Now()
	for reconcile.Worker = 1; slices.ContainsFunc(p.inFlight, func(other *trace.Reconcile) bool {
		return other.Controller == reconcile.Controller && other.Worker == reconcile.Worker
	}); {
		reconcile.Worker++
	}
	p.inFlight = append(p.inFlight, reconcile)
	r.current = r.record(&trace.Entry{Kind: trace.Start, Name: name, Actor: p.Name, Lane: reconcile.Controller, Reconcile: reconcile})
	if !reconcile.Paced {
		r.excuseLoops()
		r.reportLoop(r.loops.Call(name, subjectOf(reconcile.Key)))
	}
}

func (r *run) endReconcile(p *process, reconcile *trace.Reconcile, ended time.Time) {
	p.inFlight = slices.DeleteFunc(p.inFlight, func(other *trace.Reconcile) bool { return other == reconcile })
	r.record(&trace.Entry{Kind: trace.End, Actor: p.Name, Reconcile: reconcile, Err: reconcile.Err})
	what := "the reconcile of " + reconcile.Key
	failed := reconcile.Err != nil && !reconcile.Terminal
	if failed {
		r.retries.Failed(checks.Attempt{Who: reconcile.Controller, What: what, Object: subjectOf(reconcile.Key), Began: reconcile.Began, Err: reconcile.Err})
	} else {
		r.retries.Succeeded(reconcile.Controller, what)
	}
	next := &keyState{}
	if last := p.keys[keyOf(reconcile)]; last != nil {
		next.backoffs, next.polled = last.backoffs, last.polled
	}
	if reconcile.Paced {
		next.polled = reconcile.Began
	}
	switch {
	case failed || reconcile.Err == nil && reconcile.RequeueAfter <= 0 && reconcile.Requeue:
		next.earliest, next.latest = ended.Add(firstBackoff), ended.Add(backoffAfter(next.backoffs))
		next.backoffs++
	case reconcile.Err == nil && reconcile.RequeueAfter > 0:
		next.period, next.backoffs = reconcile.RequeueAfter, 0
		next.earliest, next.latest = ended.Add(next.period), ended.Add(next.period)
		if next.period < shortestPoll {
			r.spinUntil = next.latest
		}
	default:
		delete(p.keys, keyOf(reconcile))
		return
	}
	p.keys[keyOf(reconcile)] = next
}
