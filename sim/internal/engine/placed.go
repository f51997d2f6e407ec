package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/checks"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// placedFor is how long a placed fault lasts if its step does not say.
const placedFor = 5 * time.Second

// A placed is a fault that a step has placed, and that has yet to strike.
type placed struct {
	step.Fault
	step *step.Step
	// waits counts the matches of its trigger that are still to come, and left its own strikes.
	waits, left int
}

func (r *run) place(s *step.Step) {
	f := &placed{Fault: s.Fault, step: s, left: max(s.Fault.Count, 1)}
	if f.On != nil {
		f.waits = max(f.On.Nth, 1)
	}
	r.placed = append(r.placed, f)
	r.disturb(time.Now())
}

func (f *placed) departure() *schedule.Departure {
	d := &schedule.Departure{Type: f.Type, For: f.For}
	switch f.Type {
	case schedule.Lag, schedule.Slow, schedule.Crash, schedule.StaleReplica:
		d.For = cmp.Or(f.For, placedFor)
	case schedule.Drift:
		if f.Verb == "update" || f.Verb == "patch" {
			d.Variant = schedule.Edit
		}
	default:
	}
	return d
}

func fits(want, got string) bool { return want == "" || strings.EqualFold(want, got) }

func (f *placed) trigger(change bool, verb, subresource string, object trace.Ref) {
	if on := f.On; f.waits > 0 && on.Change == change && fits(on.Verb, verb) && fits(on.Subresource, subresource) &&
		fits(on.Kind, object.Kind) && checks.Matches(on.Name, object.Name) {
		f.waits--
	}
}

func (r *run) triggerOnChange(c *trace.Change) {
	for _, f := range r.placed {
		f.trigger(true, c.Verb, c.Subresource, c.Object)
	}
}

// placeOnCall lets a call set placed faults off, and be hit by them.
func (r *run) placeOnCall(m *move) {
	if len(r.placed) == 0 {
		return
	}
	c := m.call
	object := c.entry.Object
	if c.verb() == "create" && object.Name == "" {
		if sent, ok := r.objectIn(c.request).(metav1.Object); ok {
			object.Name = cmp.Or(sent.GetName(), sent.GetGenerateName())
		}
	}
	for _, f := range r.placed {
		if !fits(f.Operator, c.operator) || c.lane != nil && f.Verb != c.verb() && (f.On == nil || f.On.Verb != c.verb()) {
			continue // An informer's requests count only where their verb is named.
		}
		f.trigger(false, c.verb(), c.entry.Subresource, object)
		if f.waits == 0 && f.left > 0 && f.hits(c) && fits(f.Verb, c.verb()) && fits(f.Kind, object.Kind) && checks.Matches(f.Name, object.Name) {
			f.left--
			m.pinned = true
			r.depart(m, f.departure())
		}
	}
}

// onCalls reports whether the fault strikes at a call. A crash does if it names one.
func (f *placed) onCalls() bool {
	return f.Type == schedule.Crash && f.Verb+f.Kind+f.Name != "" ||
		slices.Contains([]schedule.Type{schedule.APIError, schedule.Slow, schedule.LostReply, schedule.Conflict}, f.Type)
}

func (f *placed) hits(c *call) bool {
	switch f.Type {
	case schedule.LostReply:
		return c.point().Class.Has(schedule.Write)
	case schedule.Conflict:
		return c.point().Class.Has(schedule.Update)
	default:
		return f.onCalls()
	}
}

// firePlaced lets the placed faults strike that need no call, and reports whether one did.
func (r *run) firePlaced() (fired bool) {
	for _, f := range r.placed {
		if f.waits == 0 && f.left > 0 && !f.onCalls() && r.fire(f) {
			f.left, fired = 0, true
		}
	}
	return fired
}

func (r *run) fire(f *placed) (fired bool) {
	switch f.Type {
	case schedule.Crash:
		for _, p := range r.running() {
			if fits(f.Operator, p.Name) && p.Ready() {
				fired = r.crash(p, f.departure()) != nil
			}
		}
	case schedule.StaleReplica:
		for _, o := range r.operators {
			if fits(f.Operator, o.Name) {
				o.frozenAt, o.frozenFor, fired = r.server.Version(), f.departure().For, true
			}
		}
	case schedule.Drift:
		fired = r.fireDrift(f)
	default:
		fired = r.fireOnLanes(f)
	}
	return fired
}

func (r *run) fireDrift(f *placed) bool {
	d := f.departure()
	record, ok := target(r, d, slices.DeleteFunc(r.owned(), func(record *state.Record) bool {
		return !fits(f.Kind, record.Ref.Kind) || !checks.Matches(f.Name, record.Ref.Name)
	}), recordName)
	if ok {
		r.drift(record, d)
	}
	return ok
}

func (r *run) fireOnLanes(f *placed) bool {
	lanes := r.lanes(func(l *lane) bool {
		return fits(f.Operator, l.process.Name) && fits(f.Kind, l.kind.Kind) && l.connected() && l.seen != 0
	})
	for _, l := range lanes {
		switch d := f.departure(); {
		case d.Type == schedule.Lag:
			r.holdLane(l, d)
		case d.Type != schedule.Resync:
			r.cut(l, d)
		case l.informer != nil:
			r.resync(l, d)
		default:
			// The cache of a plain process is out of reach, but listing anew replays it too.
			d.Type = schedule.WatchExpire
			r.cut(l, d)
		}
		// Otherwise the informers would race to draw their jitter.
		synctest.Wait()
	}
	return len(lanes) > 0
}

// withdrawPlaced ends the placed faults, and warns of those that never struck.
func (r *run) withdrawPlaced() {
	for _, f := range r.placed {
		anyDrift := f.Type == schedule.Drift && f.Kind+f.Name == ""
		if f.left == max(f.Count, 1) && !anyDrift {
			r.warnOnce(&checks.Failure{
				Check: checks.IdleFault, Cause: fmt.Sprint(f.step.Index), Warning: true,
				Message: f.step.Title() + ": the fault never struck, since nothing that it names happened before the next settle",
			})
		}
	}
	r.placed = nil
}
