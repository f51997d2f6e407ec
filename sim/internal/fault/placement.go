package fault

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// A Placement is a fault that a step has placed.
type Placement struct {
	step.Fault
	step  *step.Step
	fault *Fault
	// waits counts the matches of its trigger that are still to come, and left its own strikes.
	waits, left int
	// excused is set if it is no miss that the fault does not strike.
	excused bool
}

// isPlaced reports whether a step placed a strike, which then has no point.
func isPlaced(d *schedule.Departure) bool { return d.At == "" }

// Departure returns one strike.
func (p *Placement) Departure() *schedule.Departure {
	return &schedule.Departure{Type: p.Type, For: cmp.Or(p.For, p.fault.Lasts)}
}

// Edits reports whether the step's verb asks for a change, rather than a delete.
func (p *Placement) Edits() bool { return p.Verb == "update" || p.Verb == "patch" }

// Names reports whether the step's kind and name fit an object.
func (p *Placement) Names(object trace.Ref) bool {
	return fits(p.Kind, object.Kind) && object.NameMatches(p.Name)
}

func fits(want, got string) bool { return want == "" || strings.EqualFold(want, got) }

// Place takes in a step that places a fault.
func (in *Injector) Place(s *step.Step) {
	p := &Placement{Fault: s.Fault, step: s, fault: in.faults[s.Fault.Type], left: max(s.Fault.Count, 1)}
	if p.On != nil {
		p.waits = max(p.On.Nth, 1)
	}
	in.placements = append(in.placements, p)
	in.Rest.Disturb(time.Now())
}

// Withdraw ends the placed faults, and tells of those that never struck.
func (in *Injector) Withdraw() {
	in.endEffects(UntilSettled)
	for _, p := range in.placements {
		if p.left == max(p.Count, 1) && !p.excused {
			in.Notice(trace.Miss{Step: p.step, Needs: p.needs()})
		}
	}
	in.placements = nil
}

// needs says what a fault that never struck cannot do without, where its step does not.
func (p *Placement) needs() string {
	kinds := []string{p.Kind}
	if p.On != nil {
		kinds = append(kinds, p.On.Kind)
	}
	if slices.ContainsFunc(kinds, func(kind string) bool { return strings.EqualFold(kind, "Lease") || strings.EqualFold(kind, "Event") }) {
		return "another kind, since the writes of Leases and Events are left alone"
	}
	return p.fault.Needs
}

// Changed lets a change set placed faults off.
func (in *Injector) Changed(c *trace.Change) {
	for _, p := range in.placements {
		p.trigger(true, c.Verb, c.Subresource, c.Object)
	}
}

func (p *Placement) trigger(change bool, verb, subresource string, object trace.Ref) {
	if on := p.On; p.waits > 0 && on.Change == change && fits(on.Verb, verb) && fits(on.Subresource, subresource) &&
		fits(on.Kind, object.Kind) && object.NameMatches(on.Name) {
		p.waits--
	}
}

func (p *Placement) due() bool { return p.waits == 0 && p.left > 0 }

// atCalls reports whether the fault strikes at a call. One that can also strike
// between calls does so if its step names one.
func (p *Placement) atCalls() bool {
	return p.fault.Placed == nil || p.fault.At.Has(schedule.Request) && p.fault.At.Has(schedule.Start) && p.Verb+p.Kind+p.Name != ""
}

// placeOnCall lets a call set placed faults off, and be hit by them.
func (in *Injector) placeOnCall(m *world.Move) {
	if len(in.placements) == 0 {
		return
	}
	c := m.Call
	object := c.Entry.Object
	if c.Verb() == "create" && object.Name == "" {
		if sent, ok := in.ObjectIn(c.Request).(metav1.Object); ok {
			object.Name = cmp.Or(sent.GetName(), sent.GetGenerateName())
		}
	}
	for _, p := range in.placements {
		object := object
		if c.Request == nil && p.Verb == c.Verb() {
			object.Name = c.Entry.Text
		}
		if !fits(p.Operator, c.Process.Operator) || c.Reflector != nil && p.Verb != c.Verb() && (p.On == nil || p.On.Verb != c.Verb()) {
			continue // An informer's requests count only where their verb is named.
		}
		p.trigger(false, c.Verb(), c.Entry.Subresource, object)
		if p.due() && p.atCalls() && c.Class().Has(p.fault.At) && fits(p.Verb, c.Verb()) && p.Names(object) && (!c.Inline || p.fault.Hold == nil) {
			p.left--
			m.Pinned = true
			in.depart(m, p.Departure())
		}
	}
}

// FirePlaced lets the placed faults strike that need no call, and reports whether one did.
func (in *Injector) FirePlaced() (fired bool) {
	for _, p := range in.placements {
		if p.due() && !p.atCalls() && p.fault.Placed(in, p) {
			p.left, fired = 0, true
		}
	}
	return fired
}

// eachWatch returns a Placed that strikes at each connected reflector that the step names.
func eachWatch(strike func(*Injector, *world.Reflector, *schedule.Departure)) func(*Injector, *Placement) bool {
	return func(in *Injector, p *Placement) bool {
		named := in.Reflectors(func(r *world.Reflector) bool {
			return fits(p.Operator, r.Process.Operator) && fits(p.Kind, r.Kind.Kind) && r.Connected() && r.Listed()
		})
		for _, r := range named {
			strike(in, r, p.Departure())
			in.Sleep(0) // Otherwise the informers would race to draw their jitter.
		}
		return len(named) > 0
	}
}

// eachProcess returns a Placed that strikes at each ready process that the step names.
func eachProcess(strike func(*Injector, *world.Move, *schedule.Departure)) func(*Injector, *Placement) bool {
	return func(in *Injector, p *Placement) bool {
		before := in.Fired[p.Type]
		for _, process := range in.Running() {
			if fits(p.Operator, process.Operator) || fits(p.Operator, process.Name) {
				strike(in, &world.Move{Process: process}, p.Departure())
			}
		}
		return in.Fired[p.Type] > before
	}
}
