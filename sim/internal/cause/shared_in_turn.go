package cause

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// sharedInTurn finds a loop in which the reconciles of two resources each set one object's field to their own value.
func sharedInTurn(q *inquiry) *found {
	writes := q.loopingWrites()
	if writes == nil || writes.has(func(e *trace.Entry) bool { return e.Reconcile == nil }) {
		return nil
	}
	before, last := writes[len(writes)-2], writes.last()
	changed := state.Changed(last.Changes[0])
	undone := slices.IndexFunc(changed, func(d state.Difference) bool {
		return slices.ContainsFunc(state.Changed(before.Changes[0]), func(earlier state.Difference) bool {
			return earlier.Path == d.Path && reflect.DeepEqual(earlier.Was, d.Is)
		})
	})
	keys := []string{before.Reconcile.Key, last.Reconcile.Key}
	if before.Reconcile.Controller != last.Reconcile.Controller {
		keys = []string{before.Reconcile.Controller + " " + keys[0], last.Reconcile.Controller + " " + keys[1]}
	}
	if undone < 0 || keys[0] == keys[1] {
		return nil
	}
	slices.Sort(keys)
	return &found{lines: append(linesOf(last), linesOf(before)...), text: fmt.Sprintf(
		"The %s is made both for %s and for %s, and each wants another value of %s. Each write wakes the other's reconcile.", act(last), keys[0], keys[1], changed[undone].Path)}
}
