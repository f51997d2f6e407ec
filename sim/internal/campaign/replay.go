package campaign

import (
	"cmp"
	"fmt"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// stored returns the replay file of a plan.
func (c *Campaign) stored(p plan.Plan) *reports.Replay {
	replay := p.Stored()
	replay.Mode = mode()
	for _, o := range c.Setup.Operators {
		replay.Operators = append(replay.Operators, o.Name)
	}
	return replay
}

// A ReplayError says what is wrong inside a replay file.
type ReplayError struct{ error }

// replay runs the replay file, whose functions are among the given steps. A run that
// passes only because the faults missed their mark proves nothing, and is unfinished.
func (c *Campaign) replay(steps []*step.Step) {
	p, err := plan.Restore(c.Replay, steps, fault.Departures())
	if err == nil {
		err = c.Setup.Validate(p.Steps)
	}
	if err != nil {
		c.err = ReplayError{err}
		return
	}
	c.Report.Seed, c.Seed, c.Lab.Seed, c.Runs = cmp.Or(c.Replay.FoundWith, p.Seed), p.Seed, p.Seed, 1
	base := c.Lab.Begin(p)
	c.Report.Explored.Undisturbed = len(base.Runs)
	last := base.Runs[len(base.Runs)-1]
	if last.Err != nil {
		c.Take(last)
		return
	}
	c.Progress, c.AfterRun, c.SelfCheck = nil, nil, false
	o := c.Try(p)
	if o.Failure == nil && base.Yardstick == nil {
		c.Take(last)
	}
	if missed := schedule.Missed(p.Departures, o.Plan.Departures); len(missed) > 0 && len(c.Report.Findings)+len(c.Report.Questions) == 0 {
		c.unfinished(reports.Finding{Check: "replay", Seed: p.Seed, Message: fmt.Sprintf(
			"the replay's schedule no longer fits the operators: its %s at %q never came up, and %d of its %d departures did not. "+
				"The run did not fail, but it is not the run that was recorded; run the whole campaign instead",
			missed[0].Type, missed[0].At, len(missed), len(p.Departures))})
	}
}
