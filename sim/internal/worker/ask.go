package worker

import (
	"cmp"
	"errors"
	"slices"
	"sync/atomic"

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
	// workers is 0 if they have nothing to share.
	workers int
	desk    *desk
	// begun is set once a task has been sent. The first run of that one is the campaign's.
	begun atomic.Bool
}

func newAsker(options campaign.Options, steps []*step.Step, workers int) *asker {
	return &asker{Options: options, steps: steps, workers: workers, desk: newDesk(workers)}
}

// ask returns the worker's answer, or makes one of its death. needless may be nil.
func (s *asker) ask(slot *jobs.Slot, t task, needless func(*offer) bool) (*answer, error) {
	t.Seed, t.Repeats = s.Seed, s.Repeats
	a, err := s.send(slot, t, needless)
	if death := (*jobs.Death)(nil); errors.As(err, &death) {
		return s.died(slot, t, death), nil
	}
	return a, err
}

// warm readies a further worker while the first makes the undisturbed runs. Those show whatever goes wrong.
func (s *asker) warm(slot *jobs.Slot) { _, _ = s.send(slot, task{Idle: true}, nil) }

func (s *asker) send(slot *jobs.Slot, t task, needless func(*offer) bool) (*answer, error) {
	t.Seed, t.Workers, t.Warm = s.Seed, s.workers, s.workers > 0 && (t.Idle || s.begun.Swap(true))
	a, v := new(answer), &visit{desk: s.desk, needless: needless}
	defer v.end()
	if err := slot.Do(t, a, jobs.Listener{Reply: v.reply}); err != nil {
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
