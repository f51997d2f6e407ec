package check

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/rest"
)

// ErrorLoop fails when work goes on failing after all faults have healed.
const ErrorLoop Name = "error-loop"

var errorLoop = &Check{Name: ErrorLoop, Causes: true, AtRest: func(v *View) (failures []*Failure) {
	for _, l := range v.Rest.CrashLoops() {
		if l.Err != nil {
			failures = append(failures, crashLoop(l))
		}
	}
	for _, a := range v.Rest.Hopeless() {
		if a.Sign != rest.RefusedObject {
			failures = append(failures, goesOnFailing(ErrorLoop, a))
		}
	}
	return failures
}}

func goesOnFailing(check Name, a rest.Attempt) *Failure {
	return &Failure{
		Check: check, Cause: a.Who, Reason: phrase.Gist(a.Err.Error()), Object: a.Object,
		Message: fmt.Sprintf("%s: %s goes on failing with no fault left: %v", a.Who, a.What, a.Err),
	}
}

func crashLoop(l rest.CrashLoop) *Failure {
	message := fmt.Sprintf("%s exits each time that it is started: %v", l.Operator, l.Err)
	if compat.IsListenFailure(message) {
		message += " (to host a controller-runtime manager, use sim.Manager rather than sim.Process)"
	}
	return &Failure{Check: ErrorLoop, Cause: l.Operator + " exits", Reason: phrase.Gist(l.Err.Error()), Message: message}
}
