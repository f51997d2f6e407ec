package worker

import (
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Nothing can be asked of a process that has died. So a task that killed its worker is
// given to another, which says before each move how far it has come.

// A watch asks for that.
type watch struct {
	// Finding, if set, is to be told as the run stands at the moment TellAt, from 1.
	Finding *reports.Finding
	TellAt  int
}

// A glimpse is one moment of a run.
type glimpse struct {
	// Begins is set at a run's first moment.
	Begins bool `json:",omitempty"`
	// Plan and Entries are what is new since the last.
	Plan    *sentPlan `json:",omitempty"`
	Entries []outline `json:",omitempty"`
	// Told has the finding that was asked for.
	Told *answer `json:",omitempty"`
}

// An outline is as much of an entry of the trace as the shrinker looks at.
type outline struct {
	Kind       trace.Kind
	Name, Verb string
}

type watcher struct {
	*watch
	campaign *campaign.Campaign
	steps    []*step.Step
	note     func(any)

	// run is the one under way, of which so many departures and entries have been sent.
	run                 *check.Outcome
	departures, entries int
	moments             int
}

func (w *watcher) see(o *check.Outcome) {
	g := glimpse{Begins: o != w.run}
	if g.Begins {
		w.run, w.entries = o, 0
	}
	if g.Begins || len(o.Plan.Departures) != w.departures {
		g.Plan = send(o.Plan, w.steps)
	}
	for _, e := range o.Trace[w.entries:] {
		g.Entries = append(g.Entries, outline{e.Kind, e.Name, e.Verb})
	}
	w.departures, w.entries = len(o.Plan.Departures), len(o.Trace)
	if w.moments++; w.moments == w.TellAt {
		found := *w.Finding
		w.campaign.Terse = false // This worker is about to die.
		w.campaign.Tell(&found, &check.Failure{Check: check.Panic, Message: found.Message, Stack: found.Stack, Run: o})
		found.Replay.Fatal = true
		g.Told = answerOf(&reports.Report{Findings: []reports.Finding{found}})
	}
	w.note(g)
}
