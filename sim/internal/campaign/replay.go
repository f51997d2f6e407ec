package campaign

import (
	"fmt"
	"slices"
	"time"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// stored returns the replay file of a run.
func (c *Campaign) stored(t *trial) *reports.Replay {
	p := t.plan
	replay := &reports.Replay{
		Kind: reports.ReplayKind, Version: reports.ReplayVersion, Seed: p.seed, Mode: mode(), Departures: []reports.Departure{},
		Pace: string(p.timing.Pace), Latency: p.timing.Latency, SlowUpdates: p.timing.SlowUpdates,
	}
	for _, o := range c.World.Operators {
		replay.Operators = append(replay.Operators, o.Name)
	}
	for _, s := range p.steps {
		if s.Verb != step.Place || !p.undisturbed {
			replay.Steps = append(replay.Steps, s.Stored())
		}
	}
	for _, d := range t.Departures {
		replay.Departures = append(replay.Departures, reports.Departure{
			Type: string(d.Type), At: d.At, Nth: d.Nth, Moves: d.Moves, For: d.For, Variant: d.Variant, Target: d.Target,
		})
	}
	return replay
}

// restored is the inverse of stored.
func (c *Campaign) restored() (plan, error) {
	replay := c.Replay
	p := plan{seed: replay.Seed, timing: schedule.Timing{Pace: schedule.Pace(replay.Pace), Latency: replay.Latency, SlowUpdates: replay.SlowUpdates}}
	if !slices.Contains([]schedule.Pace{schedule.WhenCalm, schedule.AtRest, schedule.AtOnce}, p.timing.Pace) || p.timing.Latency < 0 || p.timing.Latency > time.Minute {
		return p, fmt.Errorf("its pace %q or its latency %s is none that a run has", replay.Pace, replay.Latency)
	}
	for i, stored := range replay.Steps {
		s, err := step.Restore(stored, c.Steps)
		if err != nil {
			return p, fmt.Errorf("steps[%d]: %w", i, err)
		}
		p.steps = append(p.steps, s)
	}
	known := append(schedule.Faults(), schedule.Delay, schedule.Step, schedule.Reactor)
	for i, d := range replay.Departures {
		if !slices.Contains(known, schedule.Type(d.Type)) || d.Moves < 0 || d.For < 0 {
			return p, fmt.Errorf("departures[%d]: its type must be one of %v, and its numbers 0 or more", i, known)
		}
		p.departures = append(p.departures, schedule.Departure{
			Type: schedule.Type(d.Type), At: d.At, Nth: d.Nth, Moves: d.Moves, For: d.For, Variant: d.Variant, Target: d.Target,
		})
	}
	return p, nil
}

// A ReplayError says what is wrong inside a replay file.
type ReplayError struct{ error }

// replay runs a replay file. A run that passes only because the faults missed
// their mark proves nothing, and is reported as unfinished.
func (c *Campaign) replay() {
	p, err := c.restored()
	if err != nil {
		c.err = ReplayError{err}
		return
	}
	c.report.Seed, c.Seed, c.Runs = p.seed, p.seed, 1
	base := c.baseline(p.steps)
	c.report.Explored.Undisturbed = len(base.trials)
	if n := len(base.trials); n > 0 && base.trials[n-1].Err != nil {
		c.err = base.trials[n-1].Err
		return
	}
	t := c.try(p, base)
	if t == nil {
		return
	}
	c.count(t, base)
	c.take(t)
	if n := len(base.trials); t.Failure == nil && base.yardstick == nil && n > 0 {
		c.take(base.trials[n-1])
	}
	if missed := schedule.Missed(p.departures, t.Departures); len(missed) > 0 && len(c.report.Findings) == 0 {
		c.unfinished(reports.Finding{Check: "replay", Seed: p.seed, Message: fmt.Sprintf(
			"the replay's schedule no longer fits the operators: its %s at %q never came up, and %d of its %d departures did not. "+
				"The run did not fail, but it is not the run that was recorded; run the whole campaign instead",
			missed[0].Type, missed[0].At, len(missed), len(p.departures))})
	}
}
