package search

import (
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/plan"
)

// A Strategy proposes the plans of a campaign.
type Strategy interface {
	// Next returns the next plan, if there is one.
	Next() (plan.Plan, bool)
	// Learn is told how the last one went.
	Learn(*check.Outcome)
}

// A Lab makes and judges runs, each method more thoroughly than the one before.
type Lab interface {
	Run(plan.Plan) *check.Outcome
	Compare(plan.Plan) *check.Outcome
	Try(plan.Plan) *check.Outcome
}
