package fault

import (
	"time"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// A Fault is one way in which a cluster goes wrong. It needs Odds, Tell, and either Hold or Strike.
type Fault struct {
	schedule.Odds
	// Hold is called as soon as the move that the fault was drawn at is offered, and
	// Strike just before that is made. A fault counts only once it has called
	// [Injector.Record] or [Injector.Mark], so one that finds nothing to hit does not.
	Hold, Strike func(*Injector, *world.Move, *schedule.Departure)
	// Tell says what the fault did, given the entry that it recorded or marked.
	Tell func(*trace.Entry) string

	// Intrusion is set for a fault that changes objects.
	Intrusion trace.Intrusion
	// Mildest, if set, returns the form of a strike that makes the simplest story.
	Mildest func(schedule.Departure) schedule.Departure
	// Targets, if set, lists each distinct strike that a sweep should try on a cluster
	// with these live objects. They lack only their point.
	Targets func(live []*state.Record) []schedule.Departure

	// Placed strikes for a step that placed the fault, and reports whether it has. It is
	// tried at every idle moment until then. If it is nil, the fault strikes at the calls
	// that its step names, provided that they are among its points.
	Placed func(*Injector, *Placement) bool
	// Needs, if set, is what a placed strike cannot do without.
	Needs string
	// Lasts is how long a placed strike does if its step does not say.
	Lasts time.Duration
}

// aMoment is how long most placed faults last.
const aMoment = 5 * time.Second

// pick chooses one of the candidates, and keeps to that choice in a replay. Of several with one name, it is the first.
func pick[T any](in *Injector, d *schedule.Departure, candidates []T, name func(T) string) (chosen T, ok bool) {
	salt, best := schedule.Hash(in.Seed+uint64(d.Nth), d.At), uint64(0)
	for _, candidate := range candidates {
		if d.Target == name(candidate) {
			return candidate, true
		}
		if score := schedule.Hash(salt, name(candidate)); d.Target == "" && (!ok || score > best) {
			chosen, best, ok = candidate, score, true
		}
	}
	if ok {
		d.Target = name(chosen)
	}
	return chosen, ok
}

// victim returns the move's process, or with none picks one. It has to be ready.
func victim(in *Injector, m *world.Move, d *schedule.Departure) (*world.Process, bool) {
	p, ok := m.Process, m.Process != nil
	if !ok {
		p, ok = pick(in, d, in.Running(), func(p *world.Process) string { return p.Name })
	}
	return p, ok && p.Ready()
}

// about returns an entry that is about the same as a call's.
func about(c *world.Call) *trace.Entry {
	e := c.Entry
	return &trace.Entry{Actor: e.Actor, Lane: e.Lane, Reconcile: e.Reconcile, Verb: e.Verb, Subresource: e.Subresource, Object: e.Object, Text: e.Text}
}

// on returns an entry that is about a reflector.
func on(r *world.Reflector) *trace.Entry {
	return &trace.Entry{Actor: r.Process.Name, Lane: r.Name, Object: r.Kind}
}
