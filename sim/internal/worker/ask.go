package worker

import (
	"cmp"
	"errors"
	"slices"

	"github.com/reconsim/reconsim/internal/jobs"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// An asker gives the tasks of one campaign to workers.
type asker struct {
	campaign.Options
	// steps is nil if the campaign makes its own.
	steps []*step.Step
}

// ask returns the worker's answer, or makes one of its death.
func (s *asker) ask(slot *jobs.Slot, t task) (*answer, error) {
	t.Repeats = s.Repeats
	a := new(answer)
	err := slot.Do(t, a, nil)
	if death := (*jobs.Death)(nil); errors.As(err, &death) {
		return s.died(slot, t, death), nil
	}
	if err != nil {
		return nil, err
	}
	if a.restore(); a.Last {
		slot.Replace() // A run that hung may still hold the worker's processor.
	}
	return a, nil
}

func (s *asker) died(slot *jobs.Slot, t task, death *jobs.Death) *answer {
	found := reports.Finding{Check: string(check.Panic), Key: death.Key(), Message: death.Error(), Stack: death.Output, Seed: s.Seed}
	a := &answer{Report: s.NewReport(), Last: t.Plan == nil && t.Errand == nil}
	switch {
	case t.Errand != nil:
		found.Count, a.Report.Runs = 1, 1
	case t.Plan != nil:
		found.Seed, found.Count, a.Report.Runs, a.Report.Digest = t.Plan.Seed, 1, 1, reports.AddDigest("", t.Plan.Seed, 0)
	case s.Replay != nil:
		found.Count, a.Report.Runs, a.Report.Seed = 1, 1, cmp.Or(s.Replay.FoundWith, s.Replay.Seed)
		found.Seed = a.Report.Seed
	default:
		found.Undisturbed = true
	}
	// A worker that the system killed may have used up its memory, and is not made to do so again.
	if !death.Killed() && !slices.ContainsFunc(t.Told.Findings, func(f reports.Finding) bool { return f.Key == found.Key }) {
		found = (&inquest{slot: slot, steps: s.steps, death: death, first: t}).tell(found, &s.Options)
	}
	a.Report.Findings = []reports.Finding{found}
	return a
}
