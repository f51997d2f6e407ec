package campaign

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/internal/kept"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/search"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Shrink returns a failure as its smallest run shows it, and keeps that run's plan. A campaign
// that repeats a finding takes the kept plan, if its run fails as before and the small one still does.
func (o *Options) Shrink(lab search.Lab, f *check.Failure) *check.Failure {
	first := f.Run.Plan
	_, moves := trace.Hashes(f.Run.Trace)
	key := fmt.Sprint(f.Key(), f.Reason, f.Message, f.Diff, first.Seed, first.Begin.Unix(), moves)
	if o.Repeats {
		if p, ok := among(first, kept.Load(key)); ok {
			if small := lab.Try(p).Find(f); small != nil {
				return small
			}
		}
	}
	small := search.Shrink(lab, o.Helpers, f)
	if o.Helpers == nil || !o.Helpers.Needless() {
		kept.Save(key, outline(small))
	}
	return small
}

// outline returns a failure's plan with only the places of its steps, which may hold Secrets.
func outline(f *check.Failure) *reports.Replay {
	p := f.Run.Plan
	p.Steps = nil
	for _, s := range f.Run.Plan.Steps {
		p.Steps = append(p.Steps, &step.Step{Verb: step.Settle, Index: s.Index})
	}
	stored := p.Stored()
	stored.Check = string(f.Check)
	return stored
}

// among returns an outline's plan, with the steps of the one that it was shrunk from.
func among(first plan.Plan, outline *reports.Replay) (plan.Plan, bool) {
	if outline == nil {
		return first, false
	}
	p, err := plan.Restore(outline, nil, fault.Departures())
	first.Departures, first.Timing, first.Patient = p.Departures, p.Timing, p.Patient
	first.Steps = slices.DeleteFunc(slices.Clone(first.Steps), func(s *step.Step) bool {
		return !slices.ContainsFunc(p.Steps, func(place *step.Step) bool { return place.Index == s.Index })
	})
	return first, err == nil && len(first.Steps) == len(p.Steps)
}
