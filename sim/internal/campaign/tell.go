package campaign

import (
	"cmp"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/story"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// retellings is how often a shrunk run is tried with its logs on.
const retellings = 5

// Retell returns a failure as a run shows it that records logs and reads, if one does.
func (c *Campaign) Retell(f *check.Failure) *check.Failure {
	p := f.Run.Plan
	p.Record.Verbose = true
	for range retellings {
		if again := c.Lab.Compare(p).Find(f); again != nil {
			return again
		}
	}
	return f
}

// Tell fills a finding in from a failure and its run.
func (c *Campaign) Tell(found *reports.Finding, f *check.Failure) {
	o := f.Run
	found.Check, found.Message, found.Diff, found.Stack = string(f.Check), f.Message, f.Diff, f.Stack
	if f.Question {
		found.Accept = check.Accepting(f).GoString()
	}
	if !c.Terse {
		found.Story = story.Tell(trace.UpTo(o.Trace[:cmp.Or(f.Entries, len(o.Trace))], f.Version), f.Object)
		found.Timeline, found.Series = story.Timeline(o.Trace), story.Series(o.History)
		found.Replay, found.Faults = c.stored(o.Plan), o.Faults()
	}
	if story.Redact(found, o.History); found.Replay != nil {
		found.Replay.Check, found.Replay.Message = found.Check, found.Message
	}
}
