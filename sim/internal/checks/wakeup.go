package checks

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Net returns what the operators' changes among these come to in the end, but for those that a timer brought about.
func Net(ledger *state.Ledger, changes []*trace.Change) []state.Difference {
	var order []*trace.Change
	first, touched := map[trace.Ref]bool{}, map[trace.Ref]bool{}
	for _, c := range changes {
		if !first[c.Object] {
			first[c.Object] = true
			order = append(order, c)
		}
		touched[c.Object] = touched[c.Object] || c.By.Role == trace.ByOperator && (c.By.Reconcile == nil || !c.By.Reconcile.Paced)
	}
	var net []state.Difference
	for _, c := range order {
		if r := ledger.Get(c.Object); touched[c.Object] {
			net = append(net, state.Change(c.Object, r.Lasting(c.Old), r.Lasting(r.Object))...)
		}
	}
	return net
}

// Woken judges what a probe changed at rest. What a second one changed as well,
// or timers do, is no missed work. probe says what it was, such as "a resync".
func Woken(probe string, first, second []state.Difference, paced Paced, rules Rules) *Failure {
	again := Paced{}
	for _, d := range second {
		again[PacedField{d.Object.Kind, d.Path}] = true
	}
	missed := slices.DeleteFunc(slices.Clone(first), func(d state.Difference) bool { return again.covers(d) || paced.covers(d) })
	if missed = rules.sift(MissedWakeup, missed); len(missed) == 0 {
		return nil
	}
	if onlyReorder(missed) {
		return reordered(missed)
	}
	d := mostTelling(missed)
	var what string
	switch {
	case d.Path != "":
		what = fmt.Sprintf("changed %s of %s from %s to %s", d.Path, d.Object, d.Show(d.Was), d.Show(d.Is))
	case d.Was == nil:
		what = "created " + d.Object.String()
	default:
		what = "deleted " + d.Object.String()
	}
	return &Failure{
		Check: MissedWakeup, Cause: d.Object.Kind, Object: d.Object, Field: d.Path, Diff: state.Render(missed),
		Message: fmt.Sprintf("the cluster was at rest with work left undone: after %s the operator %s", probe, what),
	}
}
