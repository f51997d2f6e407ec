package hunt

import (
	"slices"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

// whyIdle says how the operators came to do nothing in a run. It is empty if they did some work.
func whyIdle(o *check.Outcome) string {
	writes := slices.DeleteFunc(slices.Clone(o.History), func(c *trace.Change) bool {
		return c.By.Role != trace.ByOperator || c.Object.Kind == "Lease" || c.Object.Kind == "Event"
	})
	switch {
	case slices.ContainsFunc(o.Trace, func(e *trace.Entry) bool { return e.Verb == "call" }):
		return ""
	case o.FarTimer && !slices.ContainsFunc(writes, func(c *trace.Change) bool { return !isBookkeeping(c) }):
		return "It wrote at most a status and finalizers, and waits for a time after the end of the run. Give a sample that is due sooner."
	case len(writes) > 0:
		return ""
	case slices.ContainsFunc(o.Trace, func(e *trace.Entry) bool { return e.Reconcile != nil }):
		return "It reconciled them, and wrote nothing. Give a sample that asks it for some work."
	case !slices.ContainsFunc(o.Trace, func(e *trace.Entry) bool { return e.Kind == trace.Notification }) && wasTold(o):
		return "It was told of them, and wrote nothing. Give a sample that asks it for some work." // Only a manager's reconciles are seen.
	}
	return "No controller reconciled them. Unless it only serves webhooks, check that it watches their kinds and namespaces, " +
		"and does not wait for something before it starts its controllers."
}

// wasTold reports whether a watch brought an operator something that the user had made.
func wasTold(o *check.Outcome) bool {
	return slices.ContainsFunc(o.History, func(c *trace.Change) bool {
		return c.By.Role == trace.ByUser && slices.ContainsFunc(o.Trace, func(e *trace.Entry) bool { return e.Kind == trace.Event && e.Object == c.Object })
	})
}

func isBookkeeping(c *trace.Change) bool {
	return c.Old != nil && c.New != nil && !slices.ContainsFunc(state.Changed(c), func(d state.Difference) bool {
		return !state.Within(d.Path, "status") && !state.Within(d.Path, "metadata.finalizers")
	})
}

// followsFromIdleness reports whether a field has no effect in a run in which no field could have one.
// A schedule has one even then, on the time for which the operator waits.
func followsFromIdleness(f *check.Failure) bool {
	return f.Check == check.NoEffect && (!f.Run.FarTimer || !vary.IsSchedule(f.Field)) && whyIdle(f.Run) != ""
}
