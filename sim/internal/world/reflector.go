package world

import (
	"slices"
	"strconv"
	"time"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/rest"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A Reflector is one informer's way to the API server, across all its lists and watches.
type Reflector struct {
	// Name is the kind, with what tells it from the others of its process.
	Name    string
	Process *Process
	// Informer is nil unless the informer is a manager's.
	Informer *host.Informer
	Kind     trace.Ref

	scope string
	rest  *rest.Informer
	// watch and stream are nil while it is not connected.
	watch  *apiserver.Watch
	stream *stream
	// pending is the move that delivers its next event.
	pending *Move
	// claimant is its latest list or watch.
	claimant *Call
	// seen is the version up to which its cache has been told, and listedAt that of its initial events.
	seen, listedAt uint64
	// It cannot connect before awayUntil, and gets no event before lagUntil.
	awayUntil, lagUntil time.Time
	// timeoutAt is when the server ends its watch. renewing is set from then until its next.
	timeoutAt time.Time
	renewing  bool
	// refusal is the last that the trace has told of.
	refusal string
}

// FullName is one that no other reflector of the run has.
func (r *Reflector) FullName() string { return r.Process.Name + " " + r.Name }

// Connected reports whether it has a watch.
func (r *Reflector) Connected() bool { return r.watch != nil && !r.stream.gone() }

// Listed reports whether its cache has been filled.
func (r *Reflector) Listed() bool { return r.seen != 0 }

// Resyncs reports whether its cache can be replayed, which only a manager's can.
func (r *Reflector) Resyncs() bool { return r.Informer != nil && r.Informer.HasSynced() }

// Lost says that a fault has failed its list or watch.
func (r *Reflector) Lost() { r.rest.Lost(time.Now()) }

// Lag keeps all events from it for a while.
func (r *Reflector) Lag(d time.Duration) {
	r.lagUntil = time.Now().Add(d)
	if m := r.pending; m != nil {
		if m.Pinned = true; m.NotBefore.Before(r.lagUntil) {
			m.NotBefore = r.lagUntil
		}
	}
}

// object names one of its kind by its key in the cache.
func (r *Reflector) object(key string) trace.Ref {
	object := trace.SubjectOf(key)
	object.Group, object.Kind = r.Kind.Group, r.Kind.Kind
	return object
}

// Reflectors returns those of the running processes for which keep holds.
func (w *World) Reflectors(keep func(*Reflector) bool) []*Reflector {
	var all []*Reflector
	for _, p := range w.Running() {
		all = append(all, p.Reflectors...)
	}
	return slices.DeleteFunc(all, func(r *Reflector) bool { return !keep(r) })
}

// Resync has an informer replay its cache. The batch is queued at once, so that no
// live event gets mixed into it.
func (w *World) Resync(r *Reflector) {
	r.Informer.Resync()
	w.offerNotifications(r.Process)
}

func (p *Process) reflectorOf(informer *host.Informer) *Reflector {
	return p.findReflector(func(r *Reflector) bool { return r.Informer == informer })
}

func (p *Process) findReflector(fits func(*Reflector) bool) *Reflector {
	if i := slices.IndexFunc(p.Reflectors, fits); i >= 0 {
		return p.Reflectors[i]
	}
	return nil
}

// reflectorFor sets and returns the reflector of a watch or of an informer's list. Other calls have none.
func (p *Process) reflectorFor(c *Call) *Reflector {
	switch {
	case c.Verb() != "watch" && c.Verb() != "list":
		return nil
	case c.informer != nil:
		c.Reflector = p.reflectorOf(c.informer)
	case c.Verb() == "list" && !c.Request.Query.Has("resourceVersion"):
		return nil
	default:
		c.Reflector = p.findReflector(func(r *Reflector) bool { return r.Informer == nil && r.scope == c.scope() && r.free() })
	}
	if c.Reflector == nil {
		c.Reflector = p.addReflector(c)
	}
	c.Reflector.claimant = c
	return c.Reflector
}

// free reports whether a reflector with no known informer can be the one that a new call belongs to.
func (r *Reflector) free() bool {
	return (r.stream == nil || r.stream.gone()) && (r.claimant == nil || r.claimant.Entry.At != 0 || r.claimant.abandoned.Load())
}

func (p *Process) addReflector(c *Call) *Reflector {
	r := &Reflector{Name: c.Entry.Object.Kind, Process: p, Informer: c.informer, Kind: c.Entry.Object, scope: c.scope()}
	if r.Kind.Name = ""; r.Kind.Namespace != "" {
		r.Name += " in " + r.Kind.Namespace
	}
	for n, base := 2, r.Name; p.findReflector(func(other *Reflector) bool { return other.Name == r.Name }) != nil; n++ {
		r.Name = base + " " + strconv.Itoa(n)
	}
	if r.Informer != nil {
		r.Informer.SetName(r.Name)
	}
	r.rest = p.rest.AddInformer(r.Name)
	p.Reflectors = append(p.Reflectors, r)
	return r
}
