package cause

import (
	"slices"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// The kinds are tried in this order. Any extra reconcile mends work that was left
// undone, so those that say why there was none come from the most to the least specific.
var inOrder = []struct {
	name string
	find func(*inquiry) *found
}{
	{"tombstone", tombstone},
	{"unset-field", unsetField},
	{"changed-cache", changedCache},
	{"terminating-owner", terminatingOwner},
	{"fight", fight},
	{"shared-object", sharedInTurn},
	{"own-event", ownEvent},
	{"own-event", setAndSetBack},
	{"made-again", madeAgainInTurn},
	{"late-finalizer", lateFinalizer},
	{"refetch", refetch},
	{"overwrite", overwrite},
	{"dropped-error", droppedError},
	{"dropped-error", carriedOn},
	{"no-requeue", negativeRequeue},
	{"predicate", filteredReplacement},
	{"stale-read", staleRead},
	{"interrupted", interrupted},
	{"not-retried", notRetried},
	{"missed-termination", missedTermination},
	{"no-event", noEvent},
	{"unwatched", unwatched},
	{"predicate", filtered},
	{"not-queued", notQueued},
	{"no-requeue", noRequeue},
	{"memory", memory},
	{"stored-error", storedError},
	{"lasting-error", lastingError},
	{"shared-object", sharedObject},
	{"not-updated", notUpdated},
	{"made-again", madeAgain},
	{"not-deleted", notDeleted},
	{"deleted", deletedForGood},
}

// A Case is a run that failed.
type Case struct {
	Check, Message string
	// Object and Field are what the failure is about, where that is known.
	Object trace.Ref
	Field  string
	// Difference is how the end state is wrong, if the failure names that.
	Difference state.Difference
	// Trace is that of a verbose run.
	Trace      []*trace.Entry
	Departures []schedule.Departure
	// Try makes the run again, with these departures and a twist. It returns a nil trace if the run neither passes nor fails in the same way.
	Try func([]schedule.Departure, trace.Twist) (entries []*trace.Entry, passed bool)
}

// An Alternative is a run that differs from the failing one in one point, and passes.
type Alternative struct {
	// Change names that point, as in "without the conflict".
	Change string
	// Trace ends before the probes.
	Trace []*trace.Entry
}

// An Explanation is what could be learnt of a failure. Each part may be nil.
type Explanation struct {
	Cause *reports.Cause
	// Evidence holds the entries that a story needs for the cause, and would not tell by itself.
	Evidence []*trace.Entry
	Passing  *Alternative
}

// Explain returns the cause of a failure, and the nearest run that passes.
func Explain(c Case) Explanation {
	q := newInquiry(c)
	for _, kind := range inOrder {
		f := kind.find(q)
		if f == nil || len(f.lines) == 0 {
			continue
		}
		cause := &reports.Cause{Kind: kind.name, Text: f.text}
		for _, line := range f.lines {
			if source := line.Source(); !slices.Contains(cause.Sources, source) {
				cause.Sources = append(cause.Sources, source)
			}
		}
		if f.proof == nil {
			return Explanation{cause, f.evidence, q.nearest()}
		}
		cause.Confirmed = f.proof.Change
		return Explanation{cause, f.evidence, f.proof}
	}
	return Explanation{Passing: q.nearest()}
}

// found is a cause in words, with the lines that it names.
type found struct {
	text     string
	lines    []trace.Frame
	evidence entries
	// proof is nil if the failing run shows the cause by itself.
	proof *Alternative
}
