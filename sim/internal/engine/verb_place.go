package engine

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// placeVerb places a fault by hand, except in an undisturbed run.
func placeVerb() verb {
	return verb{
		validate: func(_ *Setup, s *step.Step) error {
			if !slices.Contains(fault.Types(), s.Fault.Type) {
				return fmt.Errorf("there is no fault %q; use one of %v", s.Fault.Type, fault.Types())
			}
			return nil
		},
		make: func(r *run, s *step.Step) bool {
			if !r.plan.Undisturbed && !slices.Contains(r.plan.Twist.Unplaced, s.Fault.Type) {
				r.faults.Place(s)
			}
			return true
		},
	}
}
