package check

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/rest"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// MissedWakeup fails when a resync or a restart at the end still changes something.
const MissedWakeup Name = "missed-wakeup"

var missedWakeup = &Check{Name: MissedWakeup, Probes: []ProbeKind{ResyncProbe, RestartProbe}, Probed: woken}

// woken takes what a second probe changed as well, or timers do, for no missed work.
func woken(v *View, p *Probe) *Failure {
	again := rest.Heartbeats{}
	for _, d := range p.Again {
		again[rest.Field{Kind: d.Object.Kind, Path: d.Path}] = true
	}
	missed := slices.DeleteFunc(slices.Clone(p.Net), func(d state.Difference) bool { return again.Cover(d) || v.Rest.Heartbeats().Cover(d) })
	if missed = v.Rules.sift(MissedWakeup, missed); len(missed) == 0 {
		return nil
	}
	f := missedWork(p.Kind, missed)
	// A timer that was too far off to be run would have done the work in the end.
	f.Warning = v.Outcome.FarTimer
	return f
}

func missedWork(probe ProbeKind, missed []state.Difference) *Failure {
	if state.OnlyReorder(missed) {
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
		Check: MissedWakeup, Cause: d.Object.Kind, Object: d.Object, Field: d.Path, Diff: state.RenderSides("found at rest", "expected, as the probe left it", missed), MayHeal: true,
		Message: fmt.Sprintf("the cluster was at rest with work left undone: after a %s the operator %s", probe, what),
	}
}

// Net returns what the operators' changes among these come to in the end, but for those that a timer brought about.
func Net(ledger *state.Ledger, changes []*trace.Change) []state.Difference {
	var order []*trace.Change
	first, touched := map[trace.Ref]bool{}, map[trace.Ref]bool{}
	for _, c := range changes {
		if !first[c.Object] {
			first[c.Object] = true
			order = append(order, c)
		}
		touched[c.Object] = touched[c.Object] || prompted(c)
	}
	var net []state.Difference
	for _, c := range order {
		if r := ledger.Get(c.Object); touched[c.Object] {
			net = append(net, state.Change(c.Object, r.Lasting(c.Old), r.Lasting(r.Object))...)
		}
	}
	return net
}

// prompted reports whether an operator made a change, and no timer of its own was behind that.
func prompted(c *trace.Change) bool {
	return c.By.Role == trace.ByOperator && (c.By.Reconcile == nil || !c.By.Reconcile.Paced)
}
