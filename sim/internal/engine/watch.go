package engine

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A lane is one informer's way to the API server, across all its lists and watches.
type lane struct {
	name     string
	process  *process
	informer *host.Informer
	scope    string
	kind     trace.Ref

	// watch and stream are nil while the lane is not connected.
	watch  *apiserver.Watch
	stream *stream
	// pending is the move that delivers its next event.
	pending *move
	// claimant is its latest list or watch.
	claimant *call
	// seen is the version up to which its cache has been told, and listedAt that of its initial events.
	seen, listedAt uint64
	// It cannot connect before awayUntil, and gets no event before lagUntil.
	awayUntil, lagUntil time.Time
	// cutAt is when a fault last ended its watch, or failed its list or watch.
	cutAt time.Time
}

func (p *process) laneOf(informer *host.Informer) *lane {
	if i := slices.IndexFunc(p.lanes, func(l *lane) bool { return l.informer == informer }); i >= 0 {
		return p.lanes[i]
	}
	return nil
}

// laneFor returns the lane of a watch or of an informer's list, and nil for other calls.
func (r *run) laneFor(c *call) *lane {
	if c.lane != nil || c.verb() != "watch" && c.verb() != "list" {
		return c.lane
	}
	p := c.process
	if c.informer != nil {
		c.lane = p.laneOf(c.informer)
	} else if c.verb() == "list" && !c.request.Query.Has("resourceVersion") {
		return nil
	} else if i := slices.IndexFunc(p.lanes, func(l *lane) bool { return l.informer == nil && l.scope == c.scope() && l.free() }); i >= 0 {
		c.lane = p.lanes[i]
	}
	if c.lane == nil {
		c.lane = p.addLane(c)
	}
	c.lane.claimant = c
	return c.lane
}

// free reports whether an unhooked lane can be the one that a new call belongs to.
func (l *lane) free() bool {
	return (l.stream == nil || l.stream.gone()) && (l.claimant == nil || l.claimant.entry.At != 0 || l.claimant.abandoned.Load())
}

func (p *process) addLane(c *call) *lane {
	kind := c.entry.Object
	kind.Name = ""
	l := &lane{name: kind.Kind, process: p, informer: c.informer, scope: c.scope(), kind: kind}
	if kind.Namespace != "" {
		l.name += " in " + kind.Namespace
	}
	for n, base := 2, l.name; slices.ContainsFunc(p.lanes, func(other *lane) bool { return other.name == l.name }); n++ {
		l.name = base + " " + strconv.Itoa(n)
	}
	if l.informer != nil {
		l.informer.SetName(l.name)
	}
	p.lanes = append(p.lanes, l)
	return l
}

// listed takes in the server's answer to a lane's list or watch.
func (r *run) listed(l *lane, c *call, response *apiserver.Response, out *http.Response) {
	c.entry.Lane = l.name
	if response.Watch == nil {
		if l.seen = r.server.Version(); c.request.AsOf != 0 {
			l.seen = c.request.AsOf
		}
		return
	}
	r.disconnect(l)
	l.watch, l.stream = response.Watch, newStream(c.ctx, l.process.fence)
	out.Body, out.ContentLength = l.stream, -1
	if version := c.request.Query.Get("resourceVersion"); version == "" || version == "0" || c.request.Query.Has("sendInitialEvents") {
		l.listedAt = r.server.Version()
	}
}

func (l *lane) close() {
	if l.watch != nil {
		l.watch.Stop()
		l.stream.end()
		l.watch, l.stream = nil, nil
	}
}

func (r *run) disconnect(l *lane) {
	l.close()
	if pending := l.pending; pending != nil {
		l.pending = nil
		r.drop(func(m *move) bool { return m == pending })
	}
}

func (r *run) offerEvent(l *lane) {
	if l.watch == nil || l.pending != nil {
		return
	}
	event, ok := l.watch.Peek()
	if !ok && !l.watch.Done() {
		return
	}
	if !ok || l.stream.gone() {
		r.disconnect(l)
		return
	}
	entry := l.entryOf(event)
	point := schedule.Point{Class: schedule.Event, Lane: l.process.Name + " " + l.name, Name: entry.Name}
	if changes := r.ledger.Since(event.Version - 1); !event.Initial && len(changes) > 0 && changes[0].By.Operator == l.process.Name {
		point.Class |= schedule.Echo
	}
	m := &move{rank: newsRank, process: l.process, lane: l, entry: entry, afterTime: l.lagUntil, pinned: time.Now().Before(l.lagUntil)}
	m.make = func() { r.deliver(l, m) }
	l.pending = m
	if isBackground(l.kind.Group, strings.ToLower(l.kind.Kind)+"s") {
		r.push(m)
		return
	}
	r.offer(m, point)
}

func (l *lane) entryOf(event apiserver.Event) *trace.Entry {
	e := &trace.Entry{Kind: trace.Event, Actor: l.process.Name, Lane: l.name, Verb: "list", Object: l.kind, Version: l.listedAt}
	e.Name = e.Actor + " " + l.name + " list"
	if !event.Initial && event.Object != nil {
		e.Verb, e.Version = string(event.Type), event.Version
		e.Object.Namespace, e.Object.Name = event.Object.GetNamespace(), event.Object.GetName()
		e.Name = e.Actor + " " + l.name + " " + e.Verb + " " + e.Object.Namespace + "/" + e.Object.Name
	}
	return e
}

// deliver sends one live event, or all of the initial ones.
func (r *run) deliver(l *lane, m *move) {
	if l.pending != m {
		return // A fault has just ended the watch.
	}
	l.pending = nil
	r.current = r.record(m.entry)
	l.seen = max(l.seen, m.entry.Version)
	event, _ := l.watch.Peek()
	for more := true; more; {
		l.stream.write(l.watch.Next())
		l.process.hidden.events++
		next, ok := l.watch.Peek()
		more = ok && event.Initial && next.Initial
	}
}

// lacks returns the changes that the lane's cache has yet to see.
func (r *run) lacks(l *lane) []*trace.Change {
	if l.watch != nil {
		if _, behind := l.watch.Peek(); !behind {
			return nil
		}
	}
	var lacks []*trace.Change
	for _, c := range r.ledger.Since(l.seen) {
		if o := c.Object; o.Kind == l.kind.Kind && o.Group == l.kind.Group && (l.kind.Namespace == "" || l.kind.Namespace == o.Namespace) {
			lacks = append(lacks, c)
		}
	}
	return lacks
}

func (r *run) behind(p *process) []*trace.Change {
	var behind []*trace.Change
	for _, l := range p.lanes {
		behind = append(behind, r.lacks(l)...)
	}
	return behind
}

// recordRead notes a read of a hooked cache: of one key, or with none a list.
func (r *run) recordRead(l *lane, key string) {
	e := &trace.Entry{Kind: trace.Read, Actor: l.process.Name, Lane: l.name, Verb: "list", Object: l.kind, Behind: r.lacks(l)}
	if r.current != nil {
		e.Reconcile = r.current.Reconcile
	}
	if key != "" {
		subject := subjectOf(key)
		e.Verb, e.Object.Namespace, e.Object.Name = "get", subject.Namespace, subject.Name
		e.Behind = slices.DeleteFunc(e.Behind, func(c *trace.Change) bool { return c.Object != e.Object })
	}
	r.record(e)
}
