package check

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// StoppedSchedule asks about an operator that starts Jobs by a timer, and starts no more once one has failed.
// It may mean to wait for a person, so this is always a question.
const StoppedSchedule Name = "stopped-schedule"

var stoppedSchedule = &Check{Name: StoppedSchedule, OptIn: true, Judge: func(o *Outcome, lab Lab) []*Failure {
	history := o.History[:o.End.Changes]
	i := slices.IndexFunc(history, func(c *trace.Change) bool { return isFailedJob(c.New) })
	if i < 0 || slices.ContainsFunc(history[i:], startsAJob) || slices.ContainsFunc(o.Plan.Departures, o.mayHinderOperators) {
		return nil
	}
	// A Job that is due soon after may be the next step of the same work.
	failed, usual := history[i], faultless(o, lab)
	if !usual.Passed() || !slices.ContainsFunc(usual.History[:usual.End.Changes], func(c *trace.Change) bool {
		return startsAJob(c) && !prompted(c) && c.At > failed.At+noticedWithin
	}) {
		return nil
	}
	return []*Failure{{
		Check: StoppedSchedule, Cause: "Job", Object: failed.Object, Run: o, Entries: o.End.Entries, Shown: []uint64{failed.Version}, Question: true, Compared: true,
		Message: fmt.Sprintf("the operator starts no further Job after %s, though its timer starts one if that succeeds", failed.Object),
	}}
}}
