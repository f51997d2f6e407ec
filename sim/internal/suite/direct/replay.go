package direct

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/suite/trial"
)

// specVerb is that of a replay file's steps. The last is the spec that has the departures.
const specVerb = "spec"

func (s suspect) stored(f reports.Finding) *reports.Replay {
	replay := &reports.Replay{
		Check: f.Check, Message: f.Message, Seed: s.plan.Seed, Mode: s.report.Mode, Scenario: s.report.Name, Begin: s.plan.Begin, Pace: string(s.plan.Pace),
	}
	for i, name := range s.plan.Only {
		replay.Steps = append(replay.Steps, reports.ReplayStep{Index: i, Verb: specVerb, Name: name})
	}
	replay.Steps[len(replay.Steps)-1].Args, _ = json.Marshal(stepArgs{f.Key}) //nolint:errchkjson // Plain data always encodes.
	for _, d := range s.departures() {
		replay.Departures = append(replay.Departures, plan.StoredDeparture(d))
	}
	return replay
}

// stepArgs let a replay's finding be the one that a file of known findings lists.
type stepArgs struct {
	Key string `json:"key"`
}

func (c *campaign) restore(replay *reports.Replay) (s suspect, args stepArgs, err error) {
	s = suspect{campaign: c, plan: trial.Plan{Seed: replay.Seed, Begin: replay.Begin, Pace: trial.Pace(replay.Pace)}}
	for _, step := range replay.Steps {
		if step.Verb != specVerb {
			return s, args, fmt.Errorf("it has a step %q, so it is not from reconsim envtest", step.Verb)
		}
		s.plan.Only, s.plan.Target = append(s.plan.Only, step.Name), step.Name
		if len(step.Args) > 0 && json.Unmarshal(step.Args, &args) != nil {
			return s, args, fmt.Errorf("the args of the step %q are not an object with a key", step.Name)
		}
	}
	if year := replay.Begin.Year(); s.plan.Target == "" || year < 2000 || year > 2200 || !slices.Contains([]trial.Pace{"", trial.Calm, trial.AtRest}, s.plan.Pace) {
		return s, args, fmt.Errorf("it needs a spec, a begin between 2000 and 2200, and no pace but %s or %s", trial.Calm, trial.AtRest)
	}
	var departures []schedule.Departure
	for i, d := range replay.Departures {
		if t := schedule.Type(d.Type); t != schedule.Delay && !slices.Contains(trial.Faults, t) || d.Moves < 0 || d.For < 0 {
			return s, args, fmt.Errorf("departures[%d]: its type must be delay or one of %v, and its numbers 0 or more", i, trial.Faults)
		}
		departures = append(departures, plan.RestoreDeparture(d))
	}
	return s.with(departures), args, nil
}

// replay makes the one run of a replay file. Whatever it was listed as, a failure there fails.
func (c *campaign) replay() {
	replay, err := reports.ReadReplay(c.Replay)
	if err != nil {
		c.err = err
		return
	}
	s, args, err := c.restore(replay)
	if err != nil {
		c.err = fmt.Errorf("%s: %w; restore it, or save the finding again", c.Replay, err)
		return
	}
	spec := s.spec()
	c.report.Seed = replay.Seed
	c.count(&outcome{plan: s.plan, specs: []*trial.Spec{spec}})
	i := slices.IndexFunc(spec.Failures, func(f reports.Finding) bool {
		return f.Check == replay.Check || f.Check == trial.Assertion
	})
	switch {
	case i >= 0:
		check, key := spec.Failures[i].Check, spec.Failures[i].Key
		if s.symptom = key; check == replay.Check || replay.Check == trial.Flaky {
			check, key = replay.Check, args.Key
		}
		s.tell(&c.report.Findings, check, key, "%s fails as the file says: %s")
	case !spec.Ended || spec.Skipped:
		c.unfinished("replay", title(spec.Name)+" did not run to its end; it may have been renamed or removed", "")
	case !s.hit():
		c.unfinished("replay", "some of the file's faults missed their mark, since the operator now makes other requests; run a new campaign", "")
	}
}
