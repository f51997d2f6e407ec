package campaign

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/cause"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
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
			again.Run.Plan.Record = p.Record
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
	history := o.History
	if !c.Terse {
		history = slices.Concat(history, c.tellRun(found, f))
		found.Replay, found.Faults = c.stored(o.Plan), o.Faults()
	}
	story.Redact(found, history)
	found.ID = identity(found, f)
	if c.Replay != nil {
		found.Seed = c.Report.Seed
	}
	if found.Replay != nil {
		found.Replay.Check, found.Replay.Message = found.Check, found.Message
		if found.Seed != found.Replay.Seed {
			found.Replay.FoundWith = found.Seed
		}
	}
}

// tellRun returns the changes of the passing run that it tells, whose Secrets are as secret as the failing one's.
func (c *Campaign) tellRun(found *reports.Finding, f *check.Failure) (changes []*trace.Change) {
	o, why := f.Run, c.explain(f)
	account := story.Of(o.Trace)
	told := trace.UpTo(o.Trace[:cmp.Or(f.Entries, len(o.Trace))], f.Version)
	for _, version := range f.Shown {
		upTo := trace.UpTo(told, version)
		why.Evidence = append(why.Evidence, upTo[len(upTo)-1])
	}
	found.Cause, found.Story = why.Cause, account.Story(told, f.Object, why.Evidence, f.Message)
	wrong := &found.Story[len(found.Story)-1]
	wrong.At = max(wrong.At, f.At)
	found.Timeline, found.Series, found.Caches = account.Timeline(), account.Series(), account.Caches()
	if found.Source = story.LastSource(found.Story); why.Cause != nil {
		found.Source = why.Cause.Sources[0]
	}
	if why.Passing != nil {
		found.Passing = account.Beside(why.Passing.Trace, why.Passing.Change, f.Object)
		for _, e := range why.Passing.Trace {
			changes = append(changes, e.Changes...)
		}
	}
	c.stopDebugger(account, o)
	return changes
}

// explain looks for a cause only if the lab has shown the failure again by itself. Otherwise any run would seem to mend it.
func (c *Campaign) explain(f *check.Failure) cause.Explanation {
	o := f.Run
	if !o.Plan.Record.Verbose || o.Find(f) == nil {
		return cause.Explanation{}
	}
	return cause.Explain(cause.Case{
		Check: string(f.Check), Message: f.Message, Object: cmp.Or(f.Driver, f.Object), Field: f.Field, Difference: f.Difference,
		Trace: trace.UpTo(o.Trace, f.Version), Departures: o.Plan.Departures,
		Try: func(departures []schedule.Departure, twist trace.Twist) ([]*trace.Entry, bool) {
			p := o.Plan
			p.Departures, p.Twist = departures, twist
			other := c.Lab.Compare(p)
			if passed := other.Passed() && other.Find(f) == nil; passed || other.Find(f) != nil {
				return other.Trace, passed
			}
			return nil, false
		},
	})
}

// placeInFile matches what a scenario calls an invariant that has no name. It depends on how the file's path was written.
var placeInFile = regexp.MustCompile(`^.*?:\d+:\d+: `)

// identity names a failure whose key counts steps or invariants, and so changes when one
// is added before it. For any other it returns "", which stands for the key.
func identity(found *reports.Finding, f *check.Failure) string {
	switch message, _, _ := strings.Cut(found.Message, "\n"); {
	case f.Check == check.Invariant:
		return "invariant: " + phrase.Gist(placeInFile.ReplaceAllString(message, ""))
	case strings.HasPrefix(f.Cause, "step ") && f.Run.Step != nil && f.Run.Step.IsUnnamedAssert():
		return found.Check + ": assert " + phrase.Gist(strings.TrimPrefix(message, f.Run.Step.Title()+": at rest, "))
	case strings.HasPrefix(f.Cause, "step ") && f.Run.Step != nil:
		return strings.TrimSpace(found.Check + ": " + f.Run.Step.String() + " " + f.Field)
	}
	return ""
}
