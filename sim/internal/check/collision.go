package check

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Collision asks about two custom objects that end with one value where they differ in every undisturbed run,
// as when both are given one address. Divergence allows that, since each has that value in some order of the work.
const Collision Name = "collision"

// mostRivals is how many later objects of its kind each one is compared with.
const mostRivals = 3

var collision = &Check{Name: Collision, OptIn: true, Judge: func(o *Outcome, lab Lab) []*Failure {
	if len(o.Intrusions) > 0 || !o.departs() {
		return nil
	}
	custom := slices.DeleteFunc(slices.Clone(o.End.State), func(obj state.Object) bool { return obj.Generated || !isCustomGroup(obj.Ref.Group) })
	for i, a := range custom {
		for _, b := range custom[i+1 : min(i+1+mostRivals, len(custom))] {
			if a.Ref.Kind != b.Ref.Kind {
				break
			}
			if f := collides(o, a.Ref, b.Ref, lab); f != nil {
				return []*Failure{f}
			}
		}
	}
	return nil
}}

func collides(o *Outcome, a, b trace.Ref, lab Lab) *Failure {
	base := lab.Baseline(o.Plan)
	if base.Yardstick == nil {
		return nil
	}
	now := between(o, a, b)
	same := lab.Rules().sift(Collision, slices.DeleteFunc(between(base.Runs[0], a, b), func(d state.Difference) bool {
		return d.Was == nil || d.Is == nil || hasPath(now, d.Path) || slices.ContainsFunc(o.History, func(c *trace.Change) bool {
			return c.By.Role == trace.ByUser && c.Old != nil && (c.Object == a || c.Object == b) && hasPath(state.Changed(c), d.Path)
		})
	}))
	if same, _ = splitRemarks(same); len(same) == 0 {
		return nil
	}
	base.Confirmed(lab)
	for _, usual := range base.confirming {
		differences := between(usual, a, b)
		same = slices.DeleteFunc(same, func(d state.Difference) bool { return !hasPath(differences, d.Path) })
	}
	if len(same) == 0 {
		return nil
	}
	d := mostTelling(same)
	return &Failure{
		Check: Collision, Cause: b.Kind, Object: b, Field: state.General(d.Path), Entries: o.End.Entries, Question: true, Compared: true,
		Message: fmt.Sprintf("%s and %s end with the same %s, though they differ there in every undisturbed run, as with %s and %s", a, b, d.Path, d.Show(d.Was), d.Show(d.Is)),
	}
}

// between returns how two objects differ at the end of a run.
func between(o *Outcome, a, b trace.Ref) []state.Difference {
	return state.Diff(b, fieldsOf(o.End.State, a), fieldsOf(o.End.State, b))
}

func fieldsOf(s state.Snapshot, object trace.Ref) state.Fields {
	if i := slices.IndexFunc(s, func(o state.Object) bool { return o.Ref == object }); i >= 0 {
		return s[i].Fields
	}
	return nil
}

func hasPath(differences []state.Difference, path string) bool {
	return slices.ContainsFunc(differences, func(d state.Difference) bool { return state.Within(path, d.Path) })
}
