package world

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/loop"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// An informer asks the server to end each watch after a time that it draws from this range.
const (
	shortestInformerWatch = 5 * time.Minute
	longestInformerWatch  = 10 * time.Minute
)

// listed takes in the server's answer to a reflector's list or watch.
func (w *World) listed(c *Call, response *apiserver.Response, out *http.Response) {
	r, query := c.Reflector, c.Request.Query
	c.Entry.Lane = r.Name
	if response.Watch == nil {
		r.seen = cmp.Or(c.Request.AsOf, w.Server.Version())
		c.Entry.Version = r.seen
		return
	}
	w.disconnect(r)
	r.watch, r.stream = response.Watch, newStream(c.ctx, r.Process.fence)
	r.rest.SetConnected(true)
	out.Body, out.ContentLength = r.stream, -1
	if version := query.Get("resourceVersion"); version == "" || version == "0" || query.Has("sendInitialEvents") {
		r.listedAt = w.Server.Version()
	}
	if seconds, _ := strconv.ParseInt(query.Get("timeoutSeconds"), 10, 32); seconds > 0 {
		r.timeoutAt = time.Now().Add(w.timeoutOf(c, time.Duration(seconds)*time.Second))
	}
}

// timeoutOf draws an informer's timeout again, from the seed. Informers that start
// together race for their random numbers, so theirs differ from run to run.
func (w *World) timeoutOf(c *Call, asked time.Duration) time.Duration {
	if !c.Request.Query.Has("allowWatchBookmarks") || asked < shortestInformerWatch || asked >= longestInformerWatch {
		return asked
	}
	drawn := schedule.Hash(w.Seed+uint64(c.Entry.At), c.Reflector.FullName())
	return shortestInformerWatch + time.Duration(drawn%uint64(longestInformerWatch-shortestInformerWatch))
}

// Cut ends a watch, with 410 Gone if it has expired, and keeps its informer away for a while.
func (w *World) Cut(r *Reflector, expired bool, away time.Duration) {
	r.awayUntil = time.Now().Add(away)
	r.rest.Lost(r.awayUntil)
	if expired {
		r.stream.write(r.watch.Expire())
		w.disconnect(r)
	} else {
		w.hangUp(r)
	}
}

// hangUp ends a watch as a server does: a client that has had all events is told how far that is.
func (w *World) hangUp(r *Reflector) {
	if _, behind := r.watch.Peek(); !behind {
		r.stream.write(r.watch.Bookmark())
	}
	w.disconnect(r)
}

func (w *World) disconnect(r *Reflector) {
	r.close()
	if pending := r.pending; pending != nil {
		r.pending = nil
		w.Drop(func(m *loop.Move) bool { return m == &pending.Move })
	}
}

func (r *Reflector) close() {
	if r.watch != nil {
		r.watch.Stop()
		r.stream.end()
		r.watch, r.stream, r.timeoutAt = nil, nil, time.Time{}
		r.rest.SetConnected(false)
	}
}

func (w *World) offerEvent(r *Reflector) {
	if r.watch == nil || r.pending != nil {
		return
	}
	event, ok := r.watch.Peek()
	switch {
	case ok && !r.stream.gone():
		w.offerDelivery(r, event)
	case ok || r.watch.Done():
		w.disconnect(r)
	case r.timeoutAt.IsZero() || time.Now().Before(r.timeoutAt):
	case w.wouldRenew(r):
		r.timeoutAt = time.Now().Add(longestInformerWatch)
	default:
		r.pending = newMove(loop.News, r.Process, schedule.Point{Name: r.FullName() + " timeout"}, func() {
			r.pending, r.renewing = nil, true
			w.hangUp(r)
		})
		w.Push(&r.pending.Move)
	}
}

// wouldRenew reports whether an informer of a manager would at once get the same watch again. Nothing
// of the operator's can see that, and a run's waits for rest would be full of it, so the watch stays open.
func (w *World) wouldRenew(r *Reflector) bool {
	return r.Informer != nil && !w.barred(r.claimant) && w.Server.Authorize(r.claimant.Request) == nil
}

func (w *World) offerDelivery(r *Reflector, event apiserver.Event) {
	entry := r.entryOf(event)
	m := newMove(loop.News, r.Process, schedule.Point{Class: schedule.Event, Lane: r.FullName(), Name: entry.Name, Kind: r.Kind.Kind}, nil)
	if isBackground(r.Kind.Group, strings.ToLower(r.Kind.Kind)+"s") {
		m.Point.Class = 0
	} else if changes := w.Ledger.Since(event.Version - 1); !event.Initial && len(changes) > 0 && changes[0].By.Operator == r.Process.Name {
		m.Point.Class |= schedule.Echo
	}
	m.Reflector, m.Event, m.NotBefore, m.Pinned = r, entry, r.lagUntil, time.Now().Before(r.lagUntil)
	m.Do = func() { w.deliver(r, m) }
	r.pending = m
	w.offer(m)
}

func (r *Reflector) entryOf(event apiserver.Event) *trace.Entry {
	e := &trace.Entry{Kind: trace.Event, Actor: r.Process.Name, Lane: r.Name, Verb: "list", Object: r.Kind, Version: r.listedAt}
	e.Name = r.FullName() + " list"
	if !event.Initial && event.Object != nil {
		e.Verb, e.Version = string(event.Type), event.Version
		e.Object.Namespace, e.Object.Name = event.Object.GetNamespace(), event.Object.GetName()
		e.Name = r.FullName() + " " + e.Verb + " " + e.Object.Namespace + "/" + e.Object.Name
	}
	return e
}

// deliver sends one live event, or all of the initial ones.
func (w *World) deliver(r *Reflector, m *Move) {
	if w.Inline && r.Process.Opaque() {
		w.spendLatency() // Neither its calls nor its reconciles do, so a loop under a fault would keep that fault from ending.
	}
	if r.pending != m {
		return // A fault has just ended the watch.
	}
	r.pending = nil
	w.Begin(m.Event)
	r.seen = max(r.seen, m.Event.Version)
	event, _ := r.watch.Peek()
	for more := true; more; {
		r.stream.write(r.watch.Next())
		next, ok := r.watch.Peek()
		more = ok && event.Initial && next.Initial
	}
}
