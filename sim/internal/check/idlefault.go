package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// IdleFault warns of faults that had nothing to strike.
const IdleFault Name = "idle-fault"

var idleFault = &Check{Name: IdleFault, OnlyWarns: true, Observe: on(func(_ *View, m trace.Miss) *Failure {
	message := m.Step.Title() + ": the fault never struck, since nothing that it names happened before the next settle"
	if m.Needs != "" {
		message += "; it needs " + m.Needs
	}
	return &Failure{Check: IdleFault, Cause: fmt.Sprint(m.Step.Index), Warning: true, Message: message}
})}

// OutOfReach returns a warning if the operators of an undisturbed run do all their
// writing when no seed lets faults strike any more, and else nil.
func OutOfReach(o *Outcome) *Failure {
	writes := slices.DeleteFunc(slices.Clone(o.Points), func(v schedule.Visit) bool { return !v.Class.Has(schedule.Write) })
	if len(writes) == 0 || slices.ContainsFunc(writes, func(v schedule.Visit) bool { return v.Since <= schedule.LongestWindow }) {
		return nil
	}
	return &Failure{
		Check: IdleFault, Cause: "out of reach", Warning: true,
		Message: fmt.Sprintf("no fault could strike the operators' work: faults heal within %s of a step, and the first write came %s after one. "+
			"Add a step just before the work, or place a fault by hand", schedule.LongestWindow, writes[0].Since.Round(time.Second)),
	}
}
