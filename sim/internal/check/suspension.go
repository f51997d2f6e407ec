package check

import (
	"slices"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

// frozenAt returns the user's edit that has suspended or paused a custom object at a rest, or nil.
// It is nil too if the operator has deleted something since, for then a suspension is meant to clear things away.
func frozenAt(o *Outcome, r Rest) (edit *trace.Change) {
	for _, c := range o.History[:r.Changes] {
		switch {
		case c.By.Role == trace.ByOperator && startsDeletion(c), edit != nil && c.Object == edit.Object && c.New == nil:
			edit = nil
		case c.By.Role == trace.ByUser && c.Old != nil && c.New != nil && isCustomGroup(c.Object.Group):
			for _, d := range state.Changed(c) {
				if vary.IsPause(d.Path) && state.Within(d.Path, "spec") {
					if edit = nil; d.Is == true {
						edit = c
					}
				}
			}
		}
	}
	return edit
}

// isFrozen reports whether a difference is work from before a suspension, which an object that is suspended from the start never gets.
// Pods do count, since suspending a Job stops them.
func isFrozen(o *Outcome, suspension *trace.Change, d state.Difference) bool {
	if suspension == nil || d.Was != nil || d.Object.Kind == "Pod" {
		return false
	}
	return d.Object == suspension.Object || isWhole(d) && !slices.ContainsFunc(o.History, func(c *trace.Change) bool {
		return c.Object == d.Object && c.Old == nil && c.Version > suspension.Version
	})
}
