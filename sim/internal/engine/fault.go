package engine

import (
	"time"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// strike carries out a fault, just before the move that it was drawn at. A fault
// that finds nothing to hit does not count.
func (r *run) strike(m *move, d *schedule.Departure) {
	if m.process != nil && m.process.Dead() {
		return
	}
	switch d.Type {
	case schedule.WatchDrop, schedule.WatchExpire:
		r.strikeWatch(m, d)
	case schedule.Resync:
		r.strikeResync(d)
	case schedule.APIError:
		r.strikeError(m, d)
	case schedule.LostReply:
		r.strikeLostReply(m, d)
	case schedule.Conflict:
		r.strikeConflict(m, d)
	case schedule.Crash:
		r.strikeCrash(m, d)
	case schedule.StaleReplica:
		r.strikeStaleReplica(m, d)
	case schedule.Drift:
		r.strikeDrift(d)
	default:
	}
}

// fired counts a fault, and marks the entry that tells of it.
func (r *run) fired(d *schedule.Departure, e *trace.Entry) {
	r.Fired[d.Type]++
	e.Departure = d
	r.disturb(time.Now().Add(d.For))
}

// recordFault counts a fault that is an entry of its own.
func (r *run) recordFault(d *schedule.Departure, e *trace.Entry) *trace.Entry {
	e.Kind, e.Name = trace.Fault, string(d.Type)+" "+e.Actor+" "+e.Lane
	r.fired(d, r.record(e))
	return e
}

// target picks one of the candidates, and keeps to that choice in a replay.
func target[T any](r *run, d *schedule.Departure, candidates []T, name func(T) string) (chosen T, ok bool) {
	salt, best := schedule.Hash(r.Seed+uint64(d.Nth), d.At), uint64(0)
	for _, candidate := range candidates {
		if d.Target == name(candidate) {
			return candidate, true
		}
		if score := schedule.Hash(salt, name(candidate)); d.Target == "" && score >= best {
			chosen, best, ok = candidate, score, true
		}
	}
	if ok {
		d.Target = name(chosen)
	}
	return chosen, ok
}

// delay holds a move back, or the reply to it.
func (r *run) delay(m *move, d *schedule.Departure) {
	if d.Variant == schedule.After && m.call != nil {
		m.call.afterwards = append(m.call.afterwards, d)
	} else {
		r.hold(m, d)
	}
	switch {
	case d.Type == schedule.Lag && m.entry != nil:
		r.recordFault(d, &trace.Entry{Actor: m.entry.Actor, Lane: m.entry.Lane, Verb: m.entry.Verb, Object: m.entry.Object, Version: m.entry.Version})
	case d.Type == schedule.Slow && m.call != nil:
		e := m.call.entry
		r.recordFault(d, &trace.Entry{Actor: e.Actor, Lane: e.Lane, Reconcile: e.Reconcile, Verb: e.Verb, Subresource: e.Subresource, Object: e.Object, Text: e.Text})
	}
}

// heal ends what the schedule has under way, and asks it no more until resume is called.
func (r *run) heal() (resume func()) {
	was := r.healed.Swap(true)
	r.each(func(m *move) {
		if !m.pinned {
			m.afterMoves, m.afterTime, m.strikes = 0, time.Time{}, nil
		}
	})
	for _, o := range r.operators {
		if p := o.current.Load(); p != nil {
			p.bursts = nil
		} else if o.exits == 0 && !o.pinned && o.restartAt != never {
			o.restartAt = time.Now().Add(time.Millisecond)
		}
	}
	return func() { r.healed.Store(was) }
}
