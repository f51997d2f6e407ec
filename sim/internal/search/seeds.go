package search

import (
	"iter"

	"github.com/reconsim/reconsim/sim/internal/plan"
)

// seeds lets consecutive seeds draw the departures, for as long as the budget lasts.
func seeds(space Space) iter.Seq[plan.Plan] {
	return func(yield func(plan.Plan) bool) {
		for seed := space.Seed; ; seed++ {
			p := plan.Of(space.Steps, seed)
			if p.Draw = &space.Draw; !yield(p) {
				return
			}
		}
	}
}
