package check

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// NeedlessDelete asks about what a fault makes an operator delete, where the end state does
// not show it and wrong-delete does not look: a child with a generated name, or a resource
// outside the cluster. That may be how the operator starts over, so this is always a question.
const NeedlessDelete Name = "needless-delete"

var needlessDelete = &Check{Name: NeedlessDelete, OptIn: true, Stored: noteVanished, Judge: func(o *Outcome, lab Lab) (failures []*Failure) {
	if len(o.Intrusions) > 0 || len(o.Plan.Departures) == len(o.Plan.Setup()) {
		return nil
	}
	deleted := slices.Clone(o.Vanished)
	for _, d := range o.Deletes {
		if d.ByOperator && d.Generated && d.OwnerAlive {
			deleted = append(deleted, d.Object)
		}
	}
	for _, ref := range deleted {
		if base := lab.Baseline(o.Plan); base.Yardstick != nil && !slices.ContainsFunc(base.Runs, func(usual *Outcome) bool { return usual.deletesAny(ref.Kind) }) {
			failures = append(failures, &Failure{
				Check: NeedlessDelete, Cause: ref.Kind, Object: ref, Entries: o.End.Entries, Question: true, Compared: true,
				Message: fmt.Sprintf("the operator deleted %s, though it deletes no %s in an undisturbed run", ref, ref.Kind),
			})
		}
	}
	return failures
}}

func (o *Outcome) deletesAny(kind string) bool {
	return slices.ContainsFunc(o.Vanished, func(ref trace.Ref) bool { return ref.Kind == kind }) ||
		slices.ContainsFunc(o.Deletes, func(d Delete) bool { return d.ByOperator && d.Object.Kind == kind })
}

// noteVanished looks, after a call of an outside service, for what was there at the last rest.
func noteVanished(v *View, written trace.Ref) []*Failure {
	o := v.Outcome
	if written != (trace.Ref{}) || len(o.Rests) == 0 || o.End != nil {
		return nil
	}
	now := v.Externals()
	for _, was := range o.Rests[len(o.Rests)-1].State {
		if was.Ref.Group == state.ExternalGroup && !slices.Contains(o.Vanished, was.Ref) &&
			!slices.ContainsFunc(now, func(is state.Object) bool { return is.Ref == was.Ref }) {
			o.Vanished = append(o.Vanished, was.Ref)
		}
	}
	return nil
}
