package search

import (
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// Seeds is the strategy that lets consecutive seeds draw the departures. What one
// yields depends on no other, so they may be split among processes.
type Seeds struct {
	Steps []*step.Step
	Draw  plan.Draw
	// From is the next seed, and Left counts those that are still to come.
	From uint64
	Left int
}

// Next returns the next seed's plan.
func (s *Seeds) Next() (plan.Plan, bool) {
	if s.Left == 0 {
		return plan.Plan{}, false
	}
	p := plan.Of(s.Steps, s.From)
	p.Draw, s.From, s.Left = &s.Draw, s.From+1, s.Left-1
	return p, true
}

// Learn does nothing.
func (*Seeds) Learn(*check.Outcome) {}
