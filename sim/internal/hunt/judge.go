package hunt

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/internal/reference"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/engine"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// endlessRun is what the budget is charged for a run that never came to rest.
const endlessRun = 100

func (t trial) comparisons() []check.Name {
	switch {
	case t.Sort == workload.Sibling || t.Sort == workload.Namesake:
		return []check.Name{check.Interference, check.History, check.NeedlessDelete}
	case t.Sort == workload.Edit && t.Change != nil && t.Change.AsksAnEffect:
		return []check.Name{check.History, check.NoEffect, check.InUse, check.NeedlessDelete, check.Downtime, check.RepeatedJob}
	case t.Steps[0].Verb == step.Inherit:
		return []check.Name{check.History, check.InUse, check.Restart}
	case t.Sort == workload.Recovery:
		return []check.Name{check.History, check.FalseReady, check.Downtime} // A rollout that cannot end keeps the old Pods.
	case t.Sort == workload.Waiting:
		return nil // A fresh install is younger.
	case t.Sort == workload.Annotation:
		return []check.Name{check.Overwritten}
	case t.Sort == workload.TakenName || t.Sort == workload.Guests:
		return []check.Name{check.Takeover}
	case t.Plain:
		return []check.Name{check.History, check.InUse, check.Overwritten, check.RepeatedJob, check.RefusedPods}
	default:
		return []check.Name{check.History, check.InUse, check.RepeatedJob, check.HeldLock, check.RefusedPods}
	}
}

// take judges all that a run showed by itself.
func (r *runner) take(t trial, o *check.Outcome) {
	rest := *o
	rest.Failure, rest.Questions = nil, nil
	switch {
	case t.Given || r.Lab.Halted() != nil || errors.As(o.Err, new(*world.Escape)):
	case errors.As(o.Err, new(*engine.StepError)):
		rest.Err = nil // The user would be refused too.
		r.refusesTheUpgrade(t, o)
	case o.Err != nil:
		rest.Err = nil
		r.cannotJudge(t, o.Err.Error(), o.Err.Error())
	case o.Unfinished != nil && t.Sort != workload.Lifecycle:
		rest.Unfinished, r.Bill.Runs = nil, r.Bill.Runs+endlessRun
		r.cannotJudge(t, "unfinished", o.Unfinished.Error())
	}
	if t.Sort != workload.Lifecycle || !o.Plan.Undisturbed {
		rest.Warnings = nil // Habits show in the plain runs, and the others would repeat them for each field.
	}
	r.Take(&rest)
	if i := slices.IndexFunc(o.Questions, func(f *check.Failure) bool { return f.Check == check.Unrepaired }); i >= 0 && o.Failure == nil {
		r.judge(t, o.Questions[i]) // The others follow from it.
		return
	}
	for i, f := range o.Questions {
		// Further differences in the end state follow from the first, but what went wrong on the way does not.
		if i == 0 || slices.Contains([]check.Name{check.FalseReady, check.Downtime}, f.Check) {
			r.judge(t, f)
		}
	}
	if o.Failure != nil {
		r.judge(t, o.Failure)
	}
}

func (r *runner) cannotJudge(t trial, key, why string) {
	r.Unjudged = append(r.Unjudged, note{key, fmt.Sprintf("The hunt could not judge %s: %s.", t.Doing, why)})
}

func (r *runner) judge(t trial, f *check.Failure) {
	if r.Setup.Rules.Hide(f) || r.Lab.Halted() != nil || r.excuses(t, f) {
		return
	}
	if f.TooLate {
		// Whether the deletion was wrong shows in a run that ends before that step.
		steps := f.Run.Plan.Steps
		if cut := r.Lab.Try(f.Run.Plan.UpTo(steps[slices.Index(steps, f.Run.Step)-1])); cut.Failure != nil {
			r.judge(t, cut.Failure)
		}
		return
	}
	faults := faultsIn(f.Run)
	if doubtful := slices.IndexFunc(faults, isDoubtful); doubtful >= 0 && len(faults) > 1 {
		without := f.Run.Plan.Keeping(func(d schedule.Departure) bool { return d.Type != faults[doubtful] })
		if same := r.Lab.Try(without).Find(f); same != nil {
			f = same
		}
	}
	switch v := verdictOf(t, f); {
	case r.isRetained(t, f):
		r.ask(t, f, keyIn(workload.Lifecycle, f)) // Every later deletion shows what the plain one did.
	case v == asked, r.isStillNeeded(f):
		r.ask(t, f, keyOf(t, f))
	case v == found:
		r.find(t, f)
	}
}

// isRetained reports whether a failure is about outside resources that the operator keeps even
// after a plain deletion, as one may that guards data. One that deletes them then must always do so.
func (r *runner) isRetained(t trial, f *check.Failure) bool {
	if f.Check != check.Divergence || f.Object.Group != state.ExternalGroup {
		return false
	}
	retains := &r.result.Common.Retains
	if t.Plain && f.Run.Plan.Undisturbed {
		*retains = append(slices.Clip(*retains), f.Object.Kind)
	}
	return slices.Contains(*retains, f.Object.Kind) && slices.ContainsFunc(f.Run.Plan.Steps, func(s *step.Step) bool { return s.Verb == step.Delete })
}

// isStillNeeded reports whether a deletion waits, with no fault, while one of the other given objects
// names the sample or something that the operator made. A finalizer may be there to protect what is in use.
func (r *runner) isStillNeeded(f *check.Failure) bool {
	return f.Check == check.StuckDeletion && len(faultsIn(f.Run)) == 0 && slices.ContainsFunc(f.Run.History, func(c *trace.Change) bool {
		return c.Old == nil && (c.By.Role == trace.ByOperator || c.Object == f.Object) && slices.ContainsFunc(r.given.Needs, func(need *unstructured.Unstructured) bool {
			return reference.Mentions(need.Object["spec"], c.Object.Name)
		})
	})
}

// sampleOf names the object that a trial is about: the one that it changes, or else the last of its samples that the failure names.
func (r *runner) sampleOf(t trial, f *check.Failure) trace.Ref {
	if t.Change != nil {
		return t.Change.Sample
	}
	sample := r.given.Samples[0]
	for _, s := range t.Steps {
		if s.Object != nil && step.Intent(r.given.Samples).Index(s.Object) >= 0 && strings.Contains(f.Message, s.Object.GetName()+" goes on failing") {
			sample = s.Object
		}
	}
	return trace.Ref{Kind: sample.GetKind(), Namespace: sample.GetNamespace(), Name: sample.GetName()}
}
