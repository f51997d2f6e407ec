package cause

import (
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// An inquiry makes about as many moves whatever the length of the run, within these bounds on its runs.
const (
	inquiryMoves         = 60_000
	fewestRuns, mostRuns = 4, 30
	// suspects is how many candidates one kind of cause tries, from the latest back.
	suspects = 3
	// moment is long enough for a cache to take in an event.
	moment = 5 * time.Millisecond
)

// An inquiry is the search for one cause.
type inquiry struct {
	Case
	// run is the trace up to the first probe, and probes is the rest.
	run, probes entries
	// placed has the faults that steps placed. Each type stands among the Departures too, as one with no point.
	placed []schedule.Departure
	budget int
	tried  map[string]attempt
}

// An attempt is a run that was made to test a cause. Its trace is nil if it came to no conclusion.
type attempt struct {
	entries entries
	passed  bool
}

func newInquiry(c Case) *inquiry {
	q := &inquiry{Case: c, tried: map[string]attempt{}, budget: min(max(inquiryMoves/(len(c.Trace)+1), fewestRuns), mostRuns)}
	q.run, q.probes = entries(c.Trace).atProbe()
	for _, e := range q.run {
		if d := e.Departure; d != nil && d.At == "" && !slices.Contains(q.placed, schedule.Departure{Type: d.Type}) {
			q.placed = append(q.placed, schedule.Departure{Type: d.Type})
		}
	}
	q.Departures = slices.Concat(q.placed, c.Departures)
	return q
}

func (q *inquiry) try(departures []schedule.Departure, twist trace.Twist) attempt {
	for _, d := range q.placed {
		if !slices.Contains(departures, d) {
			twist.Unplaced = append(twist.Unplaced, d.Type)
		}
	}
	departures = slices.DeleteFunc(slices.Clone(departures), func(d schedule.Departure) bool { return slices.Contains(q.placed, d) })
	key := fmt.Sprint(departures, twist)
	a, known := q.tried[key]
	if !known && q.budget > 0 {
		q.budget--
		a.entries, a.passed = q.Try(departures, twist)
		q.tried[key] = a
	}
	return a
}

// as returns the attempt as an alternative, or nil if it did not pass.
func (a attempt) as(change string) *Alternative {
	if !a.passed {
		return nil
	}
	run, _ := a.entries.atProbe()
	return &Alternative{Change: change, Trace: run}
}

func (a attempt) failed() bool { return a.entries != nil && !a.passed }

// without leaves out some departures. It returns nil if there are none of those.
func (q *inquiry) without(change string, unwanted func(schedule.Departure) bool) *Alternative {
	kept := slices.DeleteFunc(slices.Clone(q.Departures), unwanted)
	if len(kept) == len(q.Departures) {
		return nil
	}
	return q.try(kept, trace.Twist{}).as(change)
}

func (q *inquiry) withoutOne(d schedule.Departure) *Alternative {
	change := "without the " + string(d.Type)
	switch d.Type {
	case schedule.Step:
		change = "if the user's step does not come early"
	case schedule.Delay:
		change = fmt.Sprintf("if %q is not delayed", d.At)
	default:
	}
	return q.without(change, func(other schedule.Departure) bool {
		return other.Type == d.Type && other.At == d.At && other.Nth == d.Nth
	})
}

// spared leaves out the faults that made a request fail.
func (q *inquiry) spared(failed *trace.Entry) *Alternative {
	var struck schedule.Type
	if failed.Departure != nil {
		struck = failed.Departure.Type
	} else if apierrors.IsConflict(failed.Err) {
		struck = "conflict"
	}
	return q.without("if it does not fail", func(d schedule.Departure) bool { return d.At == failed.Name || d.At == "" && d.Type == struck })
}

// nearest leaves out the latest departure that the failure needs.
func (q *inquiry) nearest() *Alternative {
	q.budget = max(q.budget, suspects)
	for _, d := range latest(q.Departures) {
		if passing := q.withoutOne(d); passing != nil {
			return passing
		}
	}
	return nil
}

// requeued has a reconcile followed by another, at a time of the run or else at once.
func (q *inquiry) requeued(end *trace.Entry, at time.Duration) attempt {
	const soonest = 2 * time.Millisecond
	return q.try(q.Departures, trace.Twist{Requeue: end.Reconcile.Serial, After: max(at-end.At, soonest)})
}

// refused has the server refuse a request, as it would under a lock.
func (q *inquiry) refused(request *trace.Entry) *Alternative {
	refusal := schedule.Departure{Type: "api-error", At: request.Name, Nth: q.run.ordinalOf(request) - 1}
	a := q.try(append(slices.Clone(q.Departures), refusal), trace.Twist{})
	if same := a.entries.counterpart(request, q.run); same == nil || same.Departure == nil {
		return nil
	}
	return a.as("if that " + verb(request) + " is refused")
}

// about reports whether a request touches the kind that the failure is about. For a
// call of an outside service, that is any kind which the cluster does not store.
func (q *inquiry) about(request *trace.Entry) bool {
	if request.Verb != "call" {
		return q.Object.Kind == "" || request.Object.Kind == q.Object.Kind
	}
	return q.Object.Kind == "" || !slices.ContainsFunc(q.run.changes(), func(c *trace.Change) bool { return c.Object.Kind == q.Object.Kind })
}

// latest returns the last few, from the end back.
func latest[S ~[]T, T any](all S) S {
	few := slices.Clone(all[max(0, len(all)-suspects):])
	slices.Reverse(few)
	return few
}
