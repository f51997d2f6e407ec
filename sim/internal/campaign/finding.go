package campaign

import (
	"fmt"

	"github.com/reconsim/reconsim/internal/exact/seeded"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// replays is how often a failing run is made again before it is called repeatable.
// One that depends on the order of a small map agrees by chance half the time.
const replays = 6

// Add puts a finding or a question into the report, shrunk and told. If the report has
// one like it, that is only counted.
func (c *Campaign) Add(f *check.Failure) {
	if c.Excused(f) {
		return
	}
	list := &c.Report.Findings
	if f.Question {
		list = &c.Report.Questions
	}
	if !seen(*list, f.Key(), f.Run) {
		*list = append(*list, c.Told(f, c.Replay == nil))
	}
}

// Told returns a failure as a finding, which is shrunk first if that is asked for.
func (c *Campaign) Told(f *check.Failure, shrink bool) reports.Finding {
	found := reports.Finding{Key: f.Key(), Seed: c.Lab.SeedOf(f.Run.Plan), Count: weight(f.Run), Undisturbed: f.Run.Plan.Undisturbed}
	if !c.Terse {
		found.FirstDifference = c.firstDifference(f.Run, replays)
		found.Repeatable = found.FirstDifference == "" && c.Lab.Halted() == nil
		if shrink {
			f = c.Shrink(c.Lab, f)
		}
		f = c.Retell(f)
	}
	c.Tell(&found, f)
	return found
}

// firstDifference makes a run again, and says where it first went another way.
func (c *Campaign) firstDifference(o *check.Outcome, times int) string {
	if seeded.Active() {
		times = 1
	}
	for range times {
		again := c.Lab.Compare(o.Plan)
		if c.Lab.Halted() != nil {
			break
		}
		if difference := trace.FirstDifference(o.Trace, again.Trace); difference != "" {
			return difference
		}
		if failed := o.Failure != nil && o.Failure.Run == o; failed != (again.Failure != nil) {
			return "the moves were the same, but only one run failed; the operator may write what depends on map order, or on state that BeforeRun does not reset"
		}
	}
	return ""
}

func (c *Campaign) selfCheck(o *check.Outcome) {
	if difference := c.firstDifference(o, 1); difference != "" && !seen(c.Report.Unfinished, selfCheck, o) {
		c.Report.Unfinished = append(c.Report.Unfinished, reports.Finding{
			Check: selfCheck, Key: selfCheck, Seed: o.Plan.Seed, Count: 1, FirstDifference: difference,
			Message: fmt.Sprintf("two runs of seed %d differ: %s", o.Plan.Seed, difference),
		})
	}
}
