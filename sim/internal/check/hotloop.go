package check

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// HotLoop fails when work feeds itself.
const HotLoop Name = "hot-loop"

// changesInMessage is how many of a loop's last changes say who is behind it.
const changesInMessage = 8

var hotLoop = &Check{Name: HotLoop, Observe: func(v *View, fact trace.Fact) *Failure {
	switch fact := fact.(type) {
	case trace.Loop:
		f := looping(fact)
		if driver := driverOf(fact); driver != nil {
			f.Message, f.Diff, f.Driver = fmt.Sprintf("%s; %s only follows", driver.Message, fact.Object), driver.Diff, driver.Object
		}
		return f
	case *trace.Change:
		return endlessRollouts(v, fact)
	default:
		return nil
	}
}}

func looping(l trace.Loop) *Failure {
	switch l.How {
	case trace.Rewrites:
		return rewritten(l)
	case trace.Reorders:
		return reordered(state.Changed(l.Changes[len(l.Changes)-1]))
	case trace.Replaces:
		return replaced(l, createdAndDeleted)
	case trace.Creates:
		return replaced(l, "are created without end")
	default:
		return &Failure{
			Check: HotLoop, Cause: "calls " + l.Object.Kind, Object: l.Object,
			Message: fmt.Sprintf("%q happens again and again with no pause, though nothing changes", l.Call),
		}
	}
}

// drivingWrites is how often an operator has to rewrite an object in a loop, for that to drive it.
const drivingWrites = 20

// driverOf returns the failure of the workload that an operator keeps rewriting, if a loop was noticed in what the cluster does in answer.
func driverOf(l trace.Loop) *Failure {
	if l.How == trace.Calls || slices.ContainsFunc(l.Changes, func(c *trace.Change) bool { return c.Object.Kind == l.Object.Kind && c.By.Role == trace.ByOperator }) {
		return nil
	}
	writes := map[trace.Ref]int{}
	for _, c := range slices.Backward(l.Changes) {
		if c.By.Role != trace.ByOperator || c.Old == nil || c.New == nil || c.Old.GetGeneration() == c.New.GetGeneration() {
			continue
		}
		if writes[c.Object]++; writes[c.Object] == drivingWrites {
			return rewrittenAs(c, l.Changes)
		}
	}
	return nil
}

// rewrittenAs returns the failure of an object that is written again and again, as in one of some changes.
func rewrittenAs(c *trace.Change, changes []*trace.Change) *Failure {
	if differences := state.Changed(c); state.OnlyReorder(differences) {
		return reordered(differences)
	}
	return rewritten(trace.Loop{Object: c.Object, Changes: changes})
}

const createdAndDeleted = "are created and deleted again without end"

func rewritten(l trace.Loop) *Failure {
	var differences []state.Difference
	changes := latest(l, func(c *trace.Change) bool { return c.Object == l.Object })
	for _, c := range changes {
		if c.Old == nil || c.New == nil {
			return replaced(l, createdAndDeleted)
		}
		if changed := state.Changed(c); len(changed) > 0 && (differences == nil || c.By.Role == trace.ByOperator) {
			differences = changed
		}
	}
	var fields []string
	for _, d := range differences {
		fields = append(fields, d.Path)
	}
	if len(fields) == 0 {
		fields = []string{"metadata.managedFields"}
	}
	return &Failure{
		Check: HotLoop, Cause: l.Object.Kind, Object: l.Object, Field: fields[0], Diff: state.RenderSides("before a write", "after it", differences),
		Message: fmt.Sprintf("%s is written without end by %s: %s changes each time, and each change brings on the next",
			l.Object, writersOf(changes), phrase.List(fields)),
	}
}

func replaced(l trace.Loop, how string) *Failure {
	changes := latest(l, func(c *trace.Change) bool {
		return c.Object.Kind == l.Object.Kind && (c.Old == nil || startsDeletion(c))
	})
	return &Failure{Check: HotLoop, Cause: "lives", Object: l.Object, Message: fmt.Sprintf("objects such as %s %s, by %s", l.Object, how, writersOf(changes))}
}

func reordered(differences []state.Difference) *Failure {
	d := differences[0]
	field := state.ListOf(d.Path)
	return &Failure{
		Check: HotLoop, Cause: d.Object.Kind, Object: d.Object, Field: field, Diff: state.RenderSides("before a write", "after it", differences),
		Message: fmt.Sprintf("%s of %s is written again with the same items in another order, and each such write brings on a reconcile; "+
			"sort what comes from a map or from a cache's list", field, d.Object),
	}
}

// latest returns a loop's last changes for which keep holds, the newest first.
func latest(l trace.Loop, keep func(*trace.Change) bool) (changes []*trace.Change) {
	for _, c := range slices.Backward(l.Changes) {
		if keep(c) && len(changes) < changesInMessage {
			changes = append(changes, c)
		}
	}
	return changes
}

func writersOf(changes []*trace.Change) string {
	var names []string
	for _, c := range changes {
		names = append(names, c.By.Name)
	}
	slices.Sort(names)
	return phrase.List(slices.Compact(names))
}
