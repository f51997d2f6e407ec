package campaign

import (
	"fmt"

	"github.com/reconsim/reconsim/internal/exact/seeded"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/checks"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/story"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	// replays is how often a failing run is made again before it is called
	// repeatable. One that depends on the order of a small map agrees by chance half the time.
	replays = 6
	// retellings is how often a shrunk run is tried with its logs on.
	retellings = 5
)

func (c *Campaign) fail(t *trial) {
	key := t.Failure.Key()
	if seen(c.report.Findings, key, t) {
		return
	}
	f := reports.Finding{Key: key, Seed: c.seedOf(t), Count: t.weight(), Undisturbed: t.plan.undisturbed}
	if !c.Terse {
		f.FirstDifference = c.firstDifference(t, replays)
		f.Repeatable = f.FirstDifference == "" && !c.halted
		if c.Replay == nil {
			t = c.shrink(t)
		}
		t = c.retell(t)
		c.tell(&f, t)
	}
	f.Check, f.Message, f.Diff, f.Stack = string(t.Failure.Check), t.Failure.Message, t.Failure.Diff, t.Failure.Stack
	story.Redact(&f, t.History)
	if f.Replay != nil {
		f.Replay.Check, f.Replay.Message = f.Check, f.Message
	}
	c.report.Findings = append(c.report.Findings, f)
}

// baselineOf returns what a run is compared with.
func (c *Campaign) baselineOf(p plan) *baseline {
	if p.undisturbed {
		return nil
	}
	return c.baseline(p.steps)
}

// firstDifference makes a run again, and says where it first went another way.
func (c *Campaign) firstDifference(t *trial, times int) string {
	if seeded.Active() {
		times = 1
	}
	for range times {
		again := c.try(t.plan, c.baselineOf(t.plan))
		if again == nil {
			break
		}
		if difference := trace.FirstDifference(t.Trace, again.Trace); difference != "" {
			return difference
		}
		if (again.Failure == nil) != (t.Failure == nil) {
			return "the moves were the same, but only one run failed; the operator may write what depends on map order, or on state that BeforeRun does not reset"
		}
	}
	return ""
}

func (c *Campaign) selfCheck(t *trial) {
	if difference := c.firstDifference(t, 1); difference != "" && !seen(c.report.Unfinished, "self-check", t) {
		c.report.Unfinished = append(c.report.Unfinished, reports.Finding{
			Check: "self-check", Key: "self-check", Seed: t.plan.seed, Count: 1, FirstDifference: difference,
			Message: fmt.Sprintf("two runs of seed %d differ: %s", t.plan.seed, difference),
		})
	}
}

// retell makes a failing run again with its logs and reads recorded, if it can.
func (c *Campaign) retell(t *trial) *trial {
	p := t.script()
	p.verbose = true
	for range retellings {
		if again := c.try(p, c.baselineOf(p)); again != nil && again.Failure != nil && again.Failure.Key() == t.Failure.Key() {
			return again
		}
	}
	return t
}

func (c *Campaign) tell(f *reports.Finding, t *trial) {
	told := trace.UpTo(t.Trace, t.Failure.Version)
	if t.Failure.Check == checks.Divergence && t.Outcome != nil {
		told = t.Trace[:t.Outcome.EndsAt] // The probes come after the end state.
	}
	f.Story = story.Tell(told, t.Failure.Object)
	f.Timeline = story.Timeline(t.Trace)
	f.Series = story.Series(t.History)
	f.Replay = c.stored(t)
	f.Faults = t.faults()
}

// faults counts those that struck. A burst is one fault.
func (t *trial) faults() int {
	struck := map[schedule.Departure]bool{}
	for _, e := range t.Trace {
		if d := e.Departure; d != nil {
			struck[schedule.Departure{Type: d.Type, At: d.At, Nth: d.Nth}] = true
		}
	}
	return len(struck)
}
