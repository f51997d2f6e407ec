package campaign

import (
	"fmt"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/checks"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/story"
)

// The number of undisturbed runs, and of those that confirm a difference from them.
const (
	undisturbedRuns = 4
	confirmingRuns  = 8
)

// A baseline is the undisturbed runs of some steps.
type baseline struct {
	steps []*step.Step
	// trials ends with the first that did not pass.
	trials []*trial
	// yardstick is nil unless all passed. confirmed also counts the confirming runs, once needed.
	yardstick, confirmed *checks.Yardstick
	// confirming holds the outcomes that confirmed sums up.
	confirming []*checks.Outcome
}

// undisturbedPlan returns the n-th, from 0. The two families take turns.
func undisturbedPlan(steps []*step.Step, n int) plan {
	seed := schedule.Hash(uint64(n), "undisturbed") >> 11
	timing := schedule.TimingOf(seed)
	timing.Pace, timing.SlowUpdates = []schedule.Pace{schedule.AtRest, schedule.AtOnce}[n%2], n == 2
	return plan{steps: steps, seed: seed, timing: timing, undisturbed: true}
}

func (c *Campaign) baseline(steps []*step.Step) *baseline {
	key := ""
	for _, s := range steps {
		if s.Verb != step.Place {
			key += fmt.Sprint(s.Index, " ")
		}
	}
	if c.baselines[key] == nil {
		c.baselines[key] = c.measure(steps)
	}
	return c.baselines[key]
}

func (c *Campaign) measure(steps []*step.Step) *baseline {
	base := &baseline{steps: steps}
	for n := range undisturbedRuns {
		t := c.run(undisturbedPlan(steps, n), nil)
		if t == nil {
			return base
		}
		if base.trials = append(base.trials, t); t.Outcome == nil {
			return base
		}
		t.Trace, t.History = nil, story.Secrets(t.History)
	}
	base.yardstick = checks.NewYardstick(base.outcomes())
	return base
}

func (b *baseline) outcomes() []*checks.Outcome {
	outcomes := make([]*checks.Outcome, len(b.trials))
	for i, t := range b.trials {
		outcomes[i] = t.Outcome
	}
	return outcomes
}

func (c *Campaign) confirmed(base *baseline) *checks.Yardstick {
	if base.confirmed == nil {
		base.confirming = base.outcomes()
		for n := range confirmingRuns {
			base.confirming = c.addOutcome(base.confirming, undisturbedPlan(base.steps, undisturbedRuns+n))
		}
		base.confirmed = checks.NewYardstick(base.confirming)
	}
	return base.confirmed
}

func (c *Campaign) addOutcome(outcomes []*checks.Outcome, p plan) []*checks.Outcome {
	if t := c.run(p, nil); t != nil && t.Outcome != nil {
		return append(outcomes, t.Outcome)
	}
	return outcomes
}

func (b *baseline) hasFarTimer() bool {
	return slices.ContainsFunc(b.confirming, func(o *checks.Outcome) bool { return o.FarTimer })
}

// sameDay adds to the confirmed runs two that begin when a run began and when it
// came to rest. A timer that goes by the calendar, as a nightly job's does, falls
// due in few runs, and then also in one of these.
func (c *Campaign) sameDay(base *baseline, run *checks.Outcome) *checks.Yardstick {
	outcomes := slices.Clone(base.confirming)
	for n, begin := range []time.Time{run.Began, run.Rested} {
		p := undisturbedPlan(base.steps, undisturbedRuns+confirmingRuns+n)
		p.begin, p.timing.Pace = begin, schedule.AtOnce // The other pace would make the steps minutes later.
		outcomes = c.addOutcome(outcomes, p)
	}
	return checks.NewYardstick(outcomes)
}
