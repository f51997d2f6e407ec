package check

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// NoOpWrite warns of updates that change nothing, in an undisturbed run and before its probes.
const NoOpWrite Name = "no-op-write"

var noOpWrite = &Check{Name: NoOpWrite, OnlyWarns: true, Observe: on(func(v *View, n trace.NoOp) *Failure {
	if !v.Outcome.Plan.Undisturbed || !v.Outcome.Rested.IsZero() {
		return nil
	}
	return &Failure{
		Check: NoOpWrite, Cause: n.Caller + " " + n.Shape, Object: n.Object, Warning: true,
		Message: fmt.Sprintf("%s sends %q requests that change nothing; comparing first would save them", n.Caller, n.Shape),
	}
})}
