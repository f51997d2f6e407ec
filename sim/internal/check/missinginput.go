package check

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// takenForEmpty is shown the return of a Secret or a ConfigMap, which the user deleted at the
// last rest. It finds what the operator has meanwhile taken away or rewritten for want of that.
func takenForEmpty(v *View, c *trace.Change) *Failure {
	o := v.Outcome
	if c.By.Role != trace.ByUser || c.Old != nil || !holdsData(c.Object) || len(o.Rests) == 0 || len(o.Intrusions) > 0 {
		return nil
	}
	last := o.Rests[len(o.Rests)-1]
	since := v.Ledger.History[last.Changes:]
	if slices.ContainsFunc(since, func(other *trace.Change) bool { return other.By.Role == trace.ByUser && other.Object != c.Object }) ||
		!slices.ContainsFunc(since, func(other *trace.Change) bool { return other.Object == c.Object && startsDeletion(other) }) {
		return nil
	}
	lost := v.Rules.sift(NeedlessDelete, slices.DeleteFunc(last.State.Changes(v.Ledger.Snapshot(v.Externals())), func(d state.Difference) bool {
		byOperator := d.Object.Group == state.ExternalGroup ||
			slices.ContainsFunc(since, func(other *trace.Change) bool { return other.Object == d.Object && prompted(other) })
		return !byOperator || d.Object == c.Object || d.Was == nil || state.Within(d.Path, "status") || state.Within(d.Path, "metadata") || o.Heartbeats.Cover(d)
	}))
	if len(lost) == 0 {
		return nil
	}
	d := mostTelling(lost)
	f := &Failure{
		Check: NeedlessDelete, Cause: d.Object.Kind + " without its input", Object: d.Object, Field: state.General(d.Path), Version: c.Version, Question: true,
		Diff:    state.RenderSides("before", "while it was missing", lost),
		Message: fmt.Sprintf("the operator deleted %s while %s was missing", d.Object, c.Object),
	}
	if d.Path != "" {
		f.Message = fmt.Sprintf("the operator changed %s of %s while %s was missing", d.Path, d.Object, c.Object)
	}
	return f
}

func holdsData(object trace.Ref) bool {
	return object.Group == "" && (object.Kind == "ConfigMap" || object.Kind == "Secret")
}
