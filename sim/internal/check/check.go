package check

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/rest"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A Name is that of a check.
type Name string

// A Check judges one thing. It needs a name, and sets the functions for the moments that concern it.
type Check struct {
	Name Name
	// OptIn leaves the check off until it is named. OnlyWarns marks a warning that belongs to no check.
	OptIn, OnlyWarns bool
	// Causes puts the check's failures before those of others, which they explain.
	Causes bool

	// Observe is shown each fact as it happens.
	Observe func(*View, trace.Fact) *Failure
	// Stored is called after each write, on the goroutine that wrote. It may use only View.Ask,
	// and after a call of an outside service, for which the object is empty, View.Externals and its own notes.
	Stored func(*View, trace.Ref) []*Failure
	// AtRest is called at each Settle, and AtEnd once the timers have run after the last.
	AtRest, AtEnd func(*View) []*Failure
	// Probed is shown the result of each of the Probes, which come after that.
	Probes []ProbeKind
	Probed func(*View, *Probe) *Failure
	// Judge compares a run that has passed all that with other runs.
	Judge func(*Outcome, Lab) []*Failure
}

// on returns an Observe for the facts of one type.
func on[F trace.Fact](observe func(*View, F) *Failure) func(*View, trace.Fact) *Failure {
	return func(v *View, fact trace.Fact) *Failure {
		if f, ok := fact.(F); ok {
			return observe(v, f)
		}
		return nil
	}
}

// A Lab makes the runs that a check compares with.
type Lab interface {
	// Run makes one run, judged only by itself.
	Run(plan.Plan) *Outcome
	// Reference is Run for a plan that others are compared with. One that passes has no trace.
	Reference(plan.Plan) *Outcome
	// Baseline returns the undisturbed runs of a plan's steps. It remembers them.
	Baseline(plan.Plan) *Baseline
	// Recall is Run for a plan that draws nothing. It remembers the outcome, which must not be changed.
	Recall(plan.Plan) *Outcome
	// Once does some work for a baseline, unless that has been done. A hunt pays for its runs once, whoever needs them.
	Once(b *Baseline, name string, work func())
	// Rules are the user's.
	Rules() Rules
}

// A Condition says why the cluster is not as it should be.
type Condition = func(context.Context, client.Reader) error

// Settings are what the user has said about checks. sim.Config documents them.
type Settings struct {
	Converged  Condition
	Invariants []Condition
	Rules      Rules
	// Enabled names the checks that are on although they are opt-in.
	Enabled []Name
}

// A View is what a check may see of a run that is under way.
type View struct {
	*Settings
	Run
	Ledger *state.Ledger
	Rest   *rest.Tracker
	// Outcome is the run's so far.
	Outcome *Outcome
	// Yardstick is nil unless there are undisturbed runs to compare with.
	Yardstick *Yardstick
	// Step is the one that has brought the cluster to rest.
	Step *step.Step
}

// A Run is the part of a view that reads the cluster.
type Run interface {
	// Ask evaluates a condition on the true state of the cluster. If that does not
	// return, as after a failed assertion, it is a failure of the given check.
	Ask(check Name, where string, condition Condition) error
	Exists(trace.Ref) bool
	// Externals returns what exists outside the cluster.
	Externals() state.Snapshot
	// Reject ends the run, because of a mistake in a step or in the configuration.
	Reject(error)
}

// A ProbeKind is a way to give the operators a reason to look at everything again.
type ProbeKind string

// The probes, in the order in which they are made.
const (
	ResyncProbe  ProbeKind = "resync"
	RestartProbe ProbeKind = "restart"
)

// A Probe is what the operators did in answer to one, with nothing else changed.
type Probe struct {
	Kind    ProbeKind
	Changes []*trace.Change
	// Net is what the operators' changes come to in the end. If they come to
	// something, the probe is made once more, and Again is what that comes to.
	Net, Again []state.Difference
}
