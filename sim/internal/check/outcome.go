package check

import (
	"cmp"
	"iter"
	"slices"
	"time"

	clienttesting "k8s.io/client-go/testing"

	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/rest"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// An Outcome is how a run went. At most one of Failure, Err and Unfinished is set.
type Outcome struct {
	// Plan repeats the run. Its departures are written out.
	Plan    plan.Plan
	Failure *Failure
	// Err is about the configuration or a step.
	Err error
	// Unfinished says why the run came to no conclusion.
	Unfinished          error
	Questions, Warnings []*Failure

	// Rests holds the state at each Settle that the run passed. Of several in a row, the first counts.
	Rests []Rest
	// End is the state once the timers have run after the last Settle. It is nil unless the run came that far.
	End *Rest
	// Step is the last that the run came to.
	Step *step.Step

	Trace   []*trace.Entry
	History []*trace.Change
	// Points and Actions are there if the plan asks for them.
	Points  []schedule.Visit
	Actions []clienttesting.Action
	// Enabled holds the faults that the seed switched on, and Fired counts the strikes of each.
	Enabled []schedule.Type
	Fired   map[schedule.Type]int
	// Intrusions holds the entries of the faults that changed objects.
	Intrusions []*trace.Entry
	// Unhooked says why the reconciles of some controllers were not moves.
	Unhooked []string
	// Remarks are about a real main.
	Remarks trace.Remarks

	Tally
	// Outlasted is set if a Do step ended while the operators had yet to get over a fault.
	Outlasted bool
	// Rested is when the last rest began.
	Rested time.Time
	// Converge is the longest virtual time from a step to the last change before rest.
	Converge time.Duration
}

// A Tally is what other runs are compared with, besides a run's states.
type Tally struct {
	// Created holds every name that was ever in use.
	Created []trace.Ref
	Deletes []Delete
	// Vanished holds what was outside the cluster at some rest, and was then deleted.
	Vanished []trace.Ref
	// Outdated holds the workloads that end with old Pods, which they leave to others to delete, and the objects whose old data a Pod ends with.
	Outdated []trace.Ref
	// Behind holds the objects whose observedGeneration was behind at some rest.
	Behind []trace.Ref
	// Locks holds the Leases that end with a holder and no duration.
	Locks      []trace.Ref
	Dips       []Dip
	Heartbeats rest.Heartbeats
	// Waiters holds the index of each Do step that let virtual time pass.
	Waiters []int
	// FarTimer is set if a timer was too far off to be run after the last rest.
	FarTimer bool
}

// A Rest is the state of the cluster at rest.
type Rest struct {
	// Step is the Settle, or nil at the end of the run.
	Step  *step.Step
	State state.Snapshot
	// Entries and Changes are how much of the trace and of the history came before.
	Entries, Changes int
}

// Passed reports whether the run came to its end, and nothing has failed.
func (o *Outcome) Passed() bool {
	return o.End != nil && o.Failure == nil && o.Err == nil && o.Unfinished == nil
}

// departs reports whether the run has a departure besides those that belong to its cluster.
func (o *Outcome) departs() bool { return len(o.Plan.Departures) > len(o.Plan.Setup()) }

// Add takes in a failure, unless a rule hides it or the run has one like it.
func (o *Outcome) Add(f *Failure, rules Rules) {
	if rules.Hide(f) {
		return
	}
	f.Run, f.Question = cmp.Or(f.Run, o), f.Question || o.leavesOpen(f)
	list := &o.Questions
	if f.Warning {
		list = &o.Warnings
	}
	switch {
	case !f.Warning && !f.Question:
		o.Failure = cmp.Or(o.Failure, f)
	case !slices.ContainsFunc(*list, func(other *Failure) bool { return other.Key() == f.Key() }):
		*list = append(*list, f)
	}
}

// leavesOpen reports whether only the author can say if a failure is wrong. What an
// operator should do about a stranger's change is its own design, and so are the
// marks that a lost Pod leaves in the end state. The user's own conditions do say.
func (o *Outcome) leavesOpen(f *Failure) bool {
	if f.Warning || f.OfUser || f.Check == Panic || f.Check == CacheMutation || f.Check == Forbidden {
		return false
	}
	return slices.ContainsFunc(o.Intrusions, func(e *trace.Entry) bool {
		return e.Intrusion == trace.Tampering && len(e.Changes) > 0 || e.Intrusion == trace.Mishap && f.Compared
	})
}

// Find returns the run's failure or question that is like the wanted one, or nil.
func (o *Outcome) Find(wanted *Failure) *Failure {
	among := o.Questions
	if !wanted.Question {
		among = []*Failure{o.Failure}
	}
	if i := slices.IndexFunc(among, wanted.Like); i >= 0 {
		return among[i]
	}
	return nil
}

// Interim returns the rests after which the user goes on to do something.
func (o *Outcome) Interim() []Rest {
	return slices.DeleteFunc(slices.Clone(o.Rests), func(r Rest) bool {
		later := o.Plan.Steps[len(o.Plan.UpTo(r.Step).Steps):]
		return !slices.ContainsFunc(later, func(s *step.Step) bool { return s.Acts() || s.Verb == step.Advance })
	})
}

// spans yields the bounds in the history of what came after each rest, up to the next one or else to end.
func (o *Outcome) spans(end int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for i, r := range o.Rests {
			to := max(end, r.Changes)
			if i+1 < len(o.Rests) {
				to = o.Rests[i+1].Changes
			}
			if !yield(r.Changes, to) {
				return
			}
		}
	}
}

// Faults counts those that struck. A burst is one fault.
func (o *Outcome) Faults() int {
	struck := map[schedule.Departure]bool{}
	for _, e := range o.Trace {
		if d := e.Departure; d != nil {
			struck[schedule.Departure{Type: d.Type, At: d.At, Nth: d.Nth}] = true
		}
	}
	return len(struck)
}
