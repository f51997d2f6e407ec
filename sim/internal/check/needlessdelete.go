package check

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// NeedlessDelete asks about what a fault makes an operator delete, where the end state does
// not show it and wrong-delete does not look: a child with a generated name, or a resource
// outside the cluster. It also asks about data that an operator deletes and starts over with, in any run.
// That may be its design, so this is always a question.
const NeedlessDelete Name = "needless-delete"

var needlessDelete = &Check{Name: NeedlessDelete, OptIn: true, Observe: on(takenForEmpty), Stored: noteVanished, Judge: func(o *Outcome, lab Lab) (failures []*Failure) {
	if failures = remade(o); len(o.Intrusions) > 0 {
		return failures
	}
	for _, find := range []func(*Outcome) *Failure{handedOver, takenFromAnother, rolledByScaling} {
		failures = appendOne(failures, find(o))
	}
	if !o.departs() {
		return failures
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

// remade finds a claim, or a StatefulSet with its Pods, that an operator deletes and that is
// made again before the user has done anything more. The end state does not show what was lost.
func remade(o *Outcome) []*Failure {
	history := o.History[:o.End.Changes]
	for i, c := range history {
		if c.By.Role != trace.ByOperator || !startsDeletion(c) || c.Object.Kind != claim && c.Object.Kind != "StatefulSet" ||
			slices.Contains(c.Latest().GetFinalizers(), metav1.FinalizerOrphanDependents) || followsUsersDelete(o, c) {
			continue
		}
		next := slices.IndexFunc(history[i:], func(later *trace.Change) bool {
			return later.By.Role == trace.ByUser || later.Object == c.Object && later.Old == nil
		})
		if next >= 0 && history[i+next].By.Role != trace.ByUser {
			return []*Failure{{
				Check: NeedlessDelete, Cause: c.Object.Kind + " remade", Object: c.Object, Run: o, Version: history[i+next].Version, Shown: []uint64{c.Version}, Question: true, Compared: true,
				Message: fmt.Sprintf("the operator deleted %s, which was then made anew", c.Object),
			}}
		}
	}
	return nil
}

// handedOver finds an outside resource that the operator deletes together with one object, and then makes anew for another.
func handedOver(o *Outcome) *Failure {
	back := slices.IndexFunc(o.End.State, func(is state.Object) bool { return slices.Contains(o.Vanished, is.Ref) })
	if back < 0 {
		return nil
	}
	byUser := usersChanges(o.History)
	first := slices.IndexFunc(byUser, startsDeletion)
	if first < 0 || first != len(byUser)-1 {
		return nil // The user may have asked for it again.
	}
	ref := o.End.State[back].Ref
	return &Failure{
		Check: NeedlessDelete, Cause: ref.Kind + " remade", Object: ref, Run: o, Entries: o.End.Entries, Question: true, Compared: true,
		Message: fmt.Sprintf("the operator deleted %s when %s went, though it was still needed and was then made anew", ref, byUser[first].Object),
	}
}

// takenFromAnother finds an object that a controller deletes in its work on one resource, and then makes anew for the other one that it had made it for.
func takenFromAnother(o *Outcome) *Failure {
	madeFor, taken := map[trace.Ref]*trace.Reconcile{}, map[trace.Ref]*trace.Reconcile{}
	for _, c := range o.History[:o.End.Changes] {
		switch r, first := c.By.Reconcile, madeFor[c.Object]; {
		case c.By.Role == trace.ByUser:
			clear(taken)
		case r == nil:
		case c.Old == nil && taken[c.Object] != nil && r.Controller == first.Controller && r.Key == first.Key:
			return &Failure{
				Check: NeedlessDelete, Cause: c.Object.Kind + " of another", Object: c.Object, Run: o, Version: c.Version, Question: true, Compared: true,
				Message: fmt.Sprintf("the reconcile of %s deleted %s, which %s still needed and made anew", taken[c.Object].Key, c.Object, r.Key),
			}
		case c.Old == nil:
			madeFor[c.Object], taken[c.Object] = r, nil
		case startsDeletion(c) && first != nil && r.Controller == first.Controller && r.Key != first.Key:
			taken[c.Object] = r
		}
	}
	return nil
}

func usersChanges(changes []*trace.Change) []*trace.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c *trace.Change) bool { return c.By.Role != trace.ByUser })
}

// followsUsersDelete reports whether the user has deleted something before a change, which may then clear up after that.
func followsUsersDelete(o *Outcome, c *trace.Change) bool {
	return slices.ContainsFunc(o.History, func(earlier *trace.Change) bool {
		return earlier.Version < c.Version && earlier.By.Role == trace.ByUser && startsDeletion(earlier)
	})
}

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
