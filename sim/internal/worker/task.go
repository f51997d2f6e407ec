package worker

import (
	"encoding/json"
	"slices"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// A task is what a worker is asked to do.
type task struct {
	// Seed is the campaign's first.
	Seed uint64
	// Repeats is the campaign's, of which a worker may not know.
	Repeats bool
	// Plan is the run to make. Nil stands for what comes before any: the undisturbed runs, or the replay.
	Plan *sentPlan
	// Errand, if set, stands in the plan's place.
	Errand json.RawMessage `json:",omitempty"`
	// Attempt, if set, makes the plan another worker's attempt to shrink a failure.
	Attempt *wish
	// Warm has a worker that has made no run make one beforehand, and Idle has it do no more.
	Warm, Idle bool
	// Workers counts the campaign's. It is 0 if they have nothing to share.
	Workers int
	// Told mentions the findings and questions that need no story.
	Told reports.Report

	// Alone has the run made once, and nothing reported.
	Alone bool
	// Watch, if set, asks for a glimpse at each moment of every run.
	Watch *watch
}

type answer struct {
	Report *reports.Report
	// Replays are those of the report's findings, which JSON leaves out.
	Replays []*reports.Replay
	// Draw is what the undisturbed runs have shown.
	Draw plan.Draw
	// Result is that of an errand.
	Result json.RawMessage `json:",omitempty"`
	// InVain is set if an attempt did not fail as wanted.
	InVain bool
	// Last is set if the campaign is not to go on.
	Last bool
}

func answerOf(report *reports.Report) *answer {
	a := &answer{Report: report}
	for f := range report.All() {
		a.Replays = append(a.Replays, f.Replay)
	}
	return a
}

// restore gives the findings their replays back.
func (a *answer) restore() {
	replays := a.Replays
	for f := range a.Report.All() {
		f.Replay, replays = replays[0], replays[1:]
	}
}

// A sentPlan names its steps, which may hold functions, by their places among the campaign's.
type sentPlan struct {
	plan.Plan
	Places []int
	// Made holds them whole, for a campaign that has none of its own.
	Made step.List `json:",omitempty"`
}

func send(p plan.Plan, steps []*step.Step) *sentPlan {
	sent := &sentPlan{Plan: p}
	if slices.Equal(p.Steps, steps) {
		return sent
	}
	if steps == nil {
		sent.Made = p.Steps
		return sent
	}
	sent.Places = make([]int, len(p.Steps))
	for i, s := range p.Steps {
		sent.Places[i] = slices.Index(steps, s)
	}
	return sent
}

func (s *sentPlan) among(steps []*step.Step) plan.Plan {
	p := s.Plan
	if p.Steps = steps; s.Made != nil {
		p.Steps = s.Made
	} else if s.Places != nil {
		p.Steps = make([]*step.Step, len(s.Places))
		for i, place := range s.Places {
			p.Steps[i] = steps[place]
		}
	}
	return p
}
