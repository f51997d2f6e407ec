package engine

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// upgradeVerb replaces an operator's program. The operator keeps its name, its account and its replicas.
func upgradeVerb() verb {
	return verb{
		validate: func(setup *Setup, s *step.Step) error {
			from, err := setup.operator(s.Name)
			if to := s.To.(world.Operator); err == nil && to.Replicas != 0 && to.Replicas != max(from.Replicas, 1) {
				return fmt.Errorf("an upgrade keeps the number of replicas, which is %d; leave Replicas off the new operator", max(from.Replicas, 1))
			}
			return err
		},
		make: func(r *run, s *step.Step) bool {
			return r.rollOut(s, func(replica *world.Replica) {
				replica.Program = s.To.(world.Operator).Operator
				replica.Program.Name = s.Name
			})
		},
		tell: func(e *trace.Entry) string { return "upgrades " + e.Step.Name },
	}
}
