package check

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// StuckReconcile fails when a reconcile never returns.
const StuckReconcile Name = "stuck-reconcile"

var stuckReconcile = &Check{Name: StuckReconcile, Observe: on(func(_ *View, s trace.Stuck) *Failure {
	r := s.Reconcile
	f := &Failure{
		Check: StuckReconcile, Cause: r.Controller, Object: trace.SubjectOf(r.Key), Stack: s.Stack,
		Message: fmt.Sprintf("%s: the reconcile of %s never returns", r.Controller, r.Key),
	}
	if s.Stack != "" {
		f.Message += "; it waits in " + s.Frame
	}
	return f
})}
