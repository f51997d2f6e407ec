package check

import (
	"fmt"
	"slices"
	"sync"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// WrongDelete fails when an operator deletes what no undisturbed run does.
const WrongDelete Name = "wrong-delete"

var wrongDelete = &Check{Name: WrongDelete, Causes: true, Observe: on(noteDelete), Judge: wrongDeletes}

// A Delete is the start of an object's deletion.
type Delete struct {
	Object     trace.Ref
	Version    uint64
	By         string
	ByOperator bool
	Generated  bool
	OwnerAlive bool
	// Late is set if the object was made after its owner's deletion had begun. It is then too late to be orphaned, and goes anyway.
	Late bool
}

func startsDeletion(c *trace.Change) bool {
	return c.Old != nil && c.Old.GetDeletionTimestamp() == nil && (c.New == nil || c.New.GetDeletionTimestamp() != nil)
}

// noteDelete leaves out those that answer a probe.
func noteDelete(v *View, c *trace.Change) *Failure {
	if !startsDeletion(c) || v.Outcome.End != nil {
		return nil
	}
	d := Delete{Object: c.Object, Version: c.Version, By: c.By.Name, ByOperator: c.By.Role == trace.ByOperator, Generated: c.Old.GetGenerateName() != ""}
	if reference := state.OwnerOf(c.Old); reference != nil {
		owner := v.Ledger.ByUID(reference.UID)
		d.OwnerAlive = owner != nil && owner.Object.GetDeletionTimestamp() == nil
		d.Late = d.ByOperator && owner != nil && !d.OwnerAlive && madeSinceDeletionOf(owner.Ref, c.Object, v.Ledger.History)
	}
	v.Outcome.Deletes = append(v.Outcome.Deletes, d)
	return nil
}

func madeSinceDeletionOf(owner, object trace.Ref, history []*trace.Change) bool {
	for _, c := range slices.Backward(history) {
		switch {
		case c.Object == object && c.Old == nil:
			return true
		case c.Object == owner && startsDeletion(c):
			return false
		}
	}
	return false
}

func wrongDeletes(o *Outcome, lab Lab) []*Failure {
	if !slices.ContainsFunc(o.Deletes, func(d Delete) bool { return d.ByOperator }) {
		return nil
	}
	answers := answersToIntrusions(o, lab)
	_, failures := lab.Baseline(o.Plan).compare(o, lab, func(y *Yardstick) (failures []*Failure) {
		for _, d := range o.Deletes {
			if f := y.judgeDelete(d); f != nil && !lab.Rules().Hide(f) && !answers(d) {
				failures = append(failures, f)
			}
		}
		return failures
	})
	return failures
}

// isSurplus reports whether a deleted object's name is none that undisturbed runs have.
func (y *Yardstick) isSurplus(d Delete) bool { return d.Generated || y.created[d.Object] < 2 }

func (y *Yardstick) judgeDelete(d Delete) *Failure {
	f := &Failure{Check: WrongDelete, Cause: d.Object.Kind, Object: d.Object, Version: d.Version, Compared: true}
	switch underLiveOwner, deleted := y.deleted[d.Object]; {
	case !d.ByOperator || d.Late || y.isSurplus(d):
		return nil
	case !deleted:
		f.Message = fmt.Sprintf("%s deleted %s, which no undisturbed run ever deletes", d.By, d.Object)
	case d.OwnerAlive && !underLiveOwner:
		f.Message = fmt.Sprintf("%s deleted %s while its owner was alive, which no undisturbed run ever does", d.By, d.Object)
	default:
		return nil
	}
	return f
}

// answersToIntrusions returns whether a delete is the answer to a fault that changed
// objects. It is if the operator also makes it when those are the only faults.
func answersToIntrusions(o *Outcome, lab Lab) func(Delete) bool {
	intrudes := func(t schedule.Type) bool {
		return slices.ContainsFunc(o.Intrusions, func(e *trace.Entry) bool { return e.Departure.Type == t })
	}
	alone := sync.OnceValue(func() *Outcome {
		p := o.Plan.Keeping(func(d schedule.Departure) bool {
			return !d.Type.IsFault() || intrudes(d.Type) || d.At == schedule.AtSetup
		})
		p.Steps = slices.DeleteFunc(slices.Clone(p.Steps), func(s *step.Step) bool { return s.Verb == step.Place && !intrudes(s.Fault.Type) })
		return lab.Run(p)
	})
	return func(d Delete) bool {
		earlier := slices.DeleteFunc(slices.Clone(o.Intrusions), func(e *trace.Entry) bool { return e.Version >= d.Version })
		if len(earlier) == 0 {
			return false
		}
		// A run in which some of those never came about says nothing.
		return slices.ContainsFunc(earlier, func(e *trace.Entry) bool { return e.Object == d.Object }) ||
			len(alone().Intrusions) < len(o.Intrusions) ||
			slices.ContainsFunc(alone().Deletes, func(other Delete) bool { return other.Object == d.Object })
	}
}
