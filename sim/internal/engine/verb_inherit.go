package engine

import (
	"errors"
	"fmt"
	"time"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// inheritVerb begins a run in the cluster that an earlier release has left. It can only be the first step.
func inheritVerb() verb {
	return verb{
		validate: func(setup *Setup, s *step.Step) error {
			if setup.Legacy() == nil {
				return errors.New("it needs the earlier release; give the same --from as to the hunt")
			}
			return nil
		},
		make: func(r *run, _ *step.Step) bool { return !r.Over() },
		tell: func(e *trace.Entry) string {
			return fmt.Sprintf("upgrades the operator from %s, which has brought the samples to rest", e.Step.Name)
		},
	}
}

// Legacy returns what an earlier release of a real main has left, or nil.
func (s *Setup) Legacy() *deployed.Legacy {
	if len(s.Operators) == 0 {
		return nil
	}
	return s.Operators[0].Legacy
}

func (r *run) inherits() bool { return len(r.plan.Steps) > 0 && r.plan.Steps[0].Verb == step.Inherit }

// begin returns the virtual time at which the run does.
func (r *run) begin() time.Time {
	if r.inherits() {
		return r.setup.Legacy().At
	}
	return r.plan.Begin
}

// inherit is called before the operator starts.
func (r *run) inherit() {
	s := r.plan.Steps[0]
	if err := r.Restore(r.setup.Legacy().Objects, r.record(s)); err != nil {
		r.Stop(&StepError{s, err})
	}
}
