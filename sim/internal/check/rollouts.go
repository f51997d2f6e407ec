package check

import (
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// That many new Pod templates in that time are a loop. The count is above the one at which
// the writes of one object are, so this decides only where those have not.
const (
	loopRollouts = 70
	rolloutSpan  = time.Minute
)

// endlessRollouts finds an operator that gives a Deployment a new Pod template at each look. Each
// template brings a ReplicaSet and Pods, whose writes pass for work, so that no other loop is seen.
func endlessRollouts(v *View, c *trace.Change) *Failure {
	if c.Object.Kind != "Deployment" || c.New == nil || c.New.GetGeneration() <= loopRollouts || !rollsOut(c) {
		return nil
	}
	var rollouts []*trace.Change
	for _, earlier := range slices.Backward(v.Ledger.History) {
		if earlier.At < c.At-rolloutSpan || earlier.By.Role == trace.ByUser {
			break
		}
		if earlier.Object != c.Object || !rollsOut(earlier) {
			continue
		}
		if rollouts = append(rollouts, earlier); len(rollouts) == loopRollouts {
			slices.Reverse(rollouts)
			return rewrittenAs(c, rollouts)
		}
	}
	return nil
}

func rollsOut(c *trace.Change) bool {
	return c.Old != nil && c.New != nil && prompted(c) &&
		slices.ContainsFunc(state.Changed(c), func(d state.Difference) bool { return state.Within(d.Path, "spec.template") })
}
