package worker

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/reconsim/reconsim/internal/jobs"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// An inquest shrinks and tells a run that killed its worker. To the shrinker it is
// a lab, in which the only failure is that the worker dies in the same way.
type inquest struct {
	slot  *jobs.Slot
	steps []*step.Step
	death *jobs.Death
	// first is the task that the worker died of.
	first task
	// moments holds how many each run had that died.
	moments map[*check.Outcome]int
}

// A record is what was seen of a task before it killed its worker.
type record struct {
	moments int
	// plan and trace are those of its last run.
	plan  *sentPlan
	trace []*trace.Entry
	told  *answer
}

func (r *record) hear(note []byte) {
	var g glimpse
	if json.Unmarshal(note, &g) != nil {
		return
	}
	if r.moments++; g.Begins {
		r.trace = nil
	}
	for _, e := range g.Entries {
		r.trace = append(r.trace, &trace.Entry{Kind: e.Kind, Name: e.Name, Verb: e.Verb})
	}
	r.plan, r.told = cmp.Or(g.Plan, r.plan), cmp.Or(g.Told, r.told)
}

// tell returns the finding with a story and a replay, or as it is if the death does not repeat.
func (q *inquest) tell(found reports.Finding, options *campaign.Options) reports.Finding {
	t := q.first
	seen := q.watch(t, watch{})
	if seen == nil {
		return found
	}
	if options.Replay == nil {
		q.moments = map[*check.Outcome]int{}
		f := q.Run(seen.plan.among(q.steps)).Failure
		if f == nil {
			return found
		}
		small := options.Shrink(q, f).Run
		t, seen.moments = q.alone(small.Plan), q.moments[small]
	}
	found.Repeatable = true
	if seen = q.watch(t, watch{Finding: &found, TellAt: seen.moments}); seen == nil || seen.told == nil {
		return found
	}
	seen.told.restore()
	return seen.told.Report.Findings[0]
}

// watch returns nil unless the task kills its worker in the same way.
func (q *inquest) watch(t task, w watch) *record {
	// It goes past the desk and is not warmed, so that its moments come alike each time.
	t.Watch = &w
	var seen record
	err := q.slot.Do(t, new(answer), jobs.Listener{Hear: seen.hear})
	if again := (*jobs.Death)(nil); !errors.As(err, &again) || seen.plan == nil || again.Key() != q.death.Key() || placeOf(again) != placeOf(q.death) {
		return nil
	}
	return &seen
}

// placeOf returns the line of the user's code that panicked, or "".
func placeOf(d *jobs.Death) string {
	_, g, _ := compat.FatalPanic(d.Output)
	return g.UserFrame()
}

func (q *inquest) alone(p plan.Plan) task {
	return task{Seed: q.first.Seed, Plan: send(p, q.steps), Alone: true}
}

func (q *inquest) Run(p plan.Plan) *check.Outcome {
	seen := q.watch(q.alone(p), watch{})
	if seen == nil {
		return &check.Outcome{Plan: p}
	}
	o := &check.Outcome{Plan: seen.plan.Plan, Trace: seen.trace}
	o.Plan.Steps = p.Steps
	for _, d := range o.Plan.Departures {
		if d.Type.IsFault() {
			o.Trace = append(o.Trace, &trace.Entry{Kind: trace.Fault, Departure: &d})
		}
	}
	o.Failure, q.moments[o] = &check.Failure{Check: check.Panic, Run: o}, seen.moments
	return o
}

func (q *inquest) Compare(p plan.Plan) *check.Outcome { return q.Run(p) }
func (q *inquest) Try(p plan.Plan) *check.Outcome     { return q.Run(p) }
