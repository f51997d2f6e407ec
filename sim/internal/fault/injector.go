package fault

import (
	"cmp"
	"time"

	clienttesting "k8s.io/client-go/testing"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// An Injector carries out the departures of one run.
type Injector struct {
	*world.World
	Schedule *schedule.Schedule
	// StepWaits is set while the user's next step could be made. A departure that lets it come clears it.
	StepWaits bool
	// Visited, if set, is told of each point at which the schedule is asked.
	Visited func(p schedule.Point, nth int)
	// Fired counts the strikes of each fault, and Departed those and the delays.
	Fired    map[schedule.Type]int
	Departed int

	faults     map[schedule.Type]*Fault
	healed     bool
	effects    []*Effect
	placements []*Placement
	slow       *slowUpdates
	reactors   []clienttesting.Reactor
}

// NewInjector returns one for a world.
func NewInjector(w *world.World, s *schedule.Schedule, timing schedule.Timing, reactors []clienttesting.Reactor) *Injector {
	in := &Injector{World: w, Schedule: s, Fired: map[schedule.Type]int{}, faults: map[schedule.Type]*Fault{Reactor: reactor}, reactors: reactors}
	for _, f := range all {
		in.faults[f.Type] = f
	}
	if timing.SlowUpdates {
		in.slow = &slowUpdates{}
	}
	return in
}

// Offered sets a move up for the departures that the schedule and the steps have for it.
func (in *Injector) Offered(m *world.Move) {
	nth := 0
	if !in.applyEffects(m) && m.Point.Class != 0 && !in.healed {
		nth = in.decide(m)
	}
	if m.Call != nil {
		in.placeOnCall(m)
		in.offerToReactors(m, nth)
		in.slowDown(m.Call)
	}
}

func (in *Injector) decide(m *world.Move) int {
	m.Point.StepWaits = in.StepWaits
	nth, departures := in.Schedule.Decide(m.Point)
	if in.Visited != nil {
		in.Visited(m.Point, nth)
	}
	for _, d := range departures {
		in.depart(m, d)
	}
	return nth
}

func (in *Injector) depart(m *world.Move, d *schedule.Departure) {
	switch f := in.faults[d.Type]; {
	case d.Type == schedule.Step:
		in.StepWaits = false
	case d.Type == schedule.Delay:
		in.hold(m, d, nil)
	case f.Hold == nil:
		m.Before = append(m.Before, func() { f.Strike(in, m, d) })
	case m.Call == nil || !m.Call.Inline:
		f.Hold(in, m, d)
	}
}

// hold holds a move back, or the reply to it. In that case it calls then once that is on its way.
func (in *Injector) hold(m *world.Move, d *schedule.Departure, then func(*world.Reply)) {
	in.Departed++
	if d.Variant != schedule.After || m.Call == nil {
		in.Hold(&m.Move, d.Moves, d.For)
		return
	}
	m.Call.Afterwards = append(m.Call.Afterwards, func(r *world.Reply) {
		if in.Hold(&r.Move, d.Moves, d.For); then != nil {
			then(r)
		}
	})
}

// Mark counts a strike, and marks the entry that tells of it. Rest waits for as long as the strike lasts.
func (in *Injector) Mark(d *schedule.Departure, e *trace.Entry) { in.count(in.label(d, e)) }

// Record is Mark for a strike that is an entry of its own.
func (in *Injector) Record(d *schedule.Departure, e *trace.Entry) *trace.Entry {
	e.Kind, e.Name = trace.Fault, string(d.Type)+" "+e.Actor+" "+e.Lane
	in.count(in.World.Record(in.label(d, e))) // The trace may be told as soon as it has the entry.
	return e
}

func (in *Injector) label(d *schedule.Departure, e *trace.Entry) *trace.Entry {
	f := in.faults[d.Type]
	e.Departure, e.Tell, e.Intrusion = d, f.Tell, cmp.Or(e.Intrusion, f.Intrusion)
	return e
}

func (in *Injector) count(strike *trace.Entry) {
	in.Fired[strike.Departure.Type]++
	in.Departed++
	in.Rest.Disturb(time.Now().Add(strike.Departure.For))
	in.Notice(strike)
}

// Stepped says that the user has made a step, with which faults resume.
func (in *Injector) Stepped() {
	in.Schedule.Stepped()
	if in.slow != nil {
		*in.slow = slowUpdates{}
	}
}

// Heal ends what the schedule has under way, and asks it no more until resume is called.
func (in *Injector) Heal() (resume func()) {
	was := in.healed
	in.healed = true
	in.Release()
	in.endEffects(UntilHealed)
	in.Revive()
	return func() { in.healed = was }
}
