package search

import (
	"iter"

	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// A Space is what a campaign has to search.
type Space struct {
	Steps []*step.Step
	// Draw holds the faults that are on, and what the first undisturbed run was like.
	Draw plan.Draw
	// Seed is the campaign's first, and Runs its budget.
	Seed uint64
	Runs int
}

// A strategy proposes plans, each with a seed of its own from the space's range.
type strategy func(Space) iter.Seq[plan.Plan]

var strategies = []strategy{
	seeds,
}

// Plans returns those of each strategy in turn.
func Plans(space Space) iter.Seq[plan.Plan] {
	return func(yield func(plan.Plan) bool) {
		for _, propose := range strategies {
			for p := range propose(space) {
				if space.Runs == 0 || !yield(p) {
					return
				}
				space.Seed, space.Runs = space.Seed+1, space.Runs-1
			}
		}
	}
}
