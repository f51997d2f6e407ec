package lab

import (
	"testing"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/step"
)

func TestAPinnedBaselineServesACopyOfItsSteps(t *testing.T) {
	planOf := func() plan.Plan {
		return plan.Of([]*step.Step{{Verb: step.Advance, For: 1}, {Verb: step.Settle, Index: 1}}, 1)
	}
	base := &check.Baseline{Runs: []*check.Outcome{{Plan: planOf()}}}
	if (pinned{base: base}).Baseline(patient(planOf())) != base {
		t.Error("it took other undisturbed runs")
	}
}
