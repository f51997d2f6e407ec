package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

// reschedules reports whether an operator answers the edit of a schedule with a time that is still to come, which states mask like any other.
func reschedules(o *Outcome, field string, changes []*trace.Change) bool {
	return vary.IsSchedule(field) && slices.ContainsFunc(changes, func(c *trace.Change) bool {
		return c.By.Role == trace.ByOperator && slices.ContainsFunc(state.Changed(c), func(d state.Difference) bool {
			at, err := time.Parse(time.RFC3339, fmt.Sprint(d.Is))
			return err == nil && at.After(o.Plan.Begin.Add(c.At))
		})
	})
}

// requeuesOf returns the ends of those reconciles of an object that asked for a later one.
func requeuesOf(entries []*trace.Entry, object trace.Ref) []*trace.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *trace.Entry) bool {
		return e.Kind != trace.End || e.Reconcile.RequeueAfter <= 0 || trace.SubjectOf(e.Reconcile.Key).Name != object.Name
	})
}

// changesAPeriod reports whether requeues came at one steady pace before an edit, and at another after it.
func changesAPeriod(before, after []*trace.Entry) bool {
	was, is := periodOf(before), periodOf(after)
	return was != 0 && is != 0 && was != is
}

// periodOf returns the wait that the last two requeues both asked for, or 0. One with jitter has none.
func periodOf(requeues []*trace.Entry) time.Duration {
	if n := len(requeues); n > 1 && requeues[n-2].Reconcile.RequeueAfter == requeues[n-1].Reconcile.RequeueAfter {
		return requeues[n-1].Reconcile.RequeueAfter
	}
	return 0
}

// movesATimer reports whether the edit of a period puts the next requeue off, or brings it forward, by just as much.
func movesATimer(before, after []*trace.Entry, edit state.Difference) bool {
	was, is := vary.Periods(edit.Path, edit.Was), vary.Periods(edit.Path, edit.Is)
	if len(before) == 0 || len(after) == 0 || len(was) != 1 || len(is) != 1 {
		return false
	}
	due := func(e *trace.Entry) time.Duration { return e.At + e.Reconcile.RequeueAfter }
	moved := due(after[0]) - due(before[len(before)-1])
	return (moved - (is[0].Length - was[0].Length)).Abs() < time.Second/2
}
