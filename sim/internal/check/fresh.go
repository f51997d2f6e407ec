package check

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	// freshInstalls is how many are made before a difference from them is believed.
	freshInstalls = 5
	// agedInstall is the one among them that runs for as long as the run that it is
	// compared with, so that what time alone brings about is not held against that.
	agedInstall = 2
)

// Comparisons returns the names of the checks that judge only runs with no faults, most by comparing them with those of other steps.
func Comparisons() []Name {
	return []Name{History, Interference, NoEffect, InUse, Overwritten, FalseReady, Takeover, RefusedPods}
}

// faultless returns a run of the same steps in which nothing departs from the plain schedule.
func faultless(o *Outcome, lab Lab) *Outcome {
	if p := o.Plan.Plain(); len(p.Departures) == len(o.Plan.Departures) && len(p.Steps) == len(o.Plan.Steps) {
		return o
	}
	p := o.Plan.Plain().Reference(0)
	p.Undisturbed = false
	return lab.Recall(p)
}

// Works reports whether a run passed, and no reconcile's last word in it was an error.
func Works(o *Outcome) bool {
	failing := map[[2]string]bool{}
	for _, e := range o.Trace {
		if e.Kind == trace.End {
			failing[[2]string{e.Reconcile.Controller, e.Reconcile.Key}] = e.Reconcile.Terminal
		}
	}
	for _, failed := range failing {
		if failed {
			return false
		}
	}
	return o.Passed()
}

// freshPlan returns the n-th fresh install of some objects, in the cluster of a run.
func freshPlan(o *Outcome, intent step.Intent, n int) plan.Plan {
	p := o.Plan
	if p.Steps = intent.Install(); n == agedInstall {
		p = aged(p, o)
	}
	p = p.Reference(n)
	p.Timing.Pace, p.Timing.SlowUpdates = schedule.AtRest, false
	return p
}

// freshLike returns the first fresh install of the objects that a run has at a rest, or nil if there is none that works.
func freshLike(o *Outcome, r Rest, lab Lab) *Outcome {
	if intent, ok := intentAt(o, r); ok {
		if fresh := lab.Recall(freshPlan(o, intent, 0)); Works(fresh) {
			return fresh
		}
	}
	return nil
}

// unlikeFresh returns how a state of a run differs where up to that many fresh installs of
// the objects agree. It makes no more of them than it takes to find no difference that
// counts, and it finds none if they do not work.
func unlikeFresh(o *Outcome, now state.Snapshot, intent step.Intent, most int, lab Lab, counts func(state.Difference) bool) (differences []state.Difference) {
	var installs []*Outcome
	var ends []state.Snapshot
	for n := 0; n < most && (n == 0 || len(differences) > 0); n++ {
		fresh := lab.Recall(freshPlan(o, intent, n))
		if !Works(fresh) {
			return nil
		}
		installs, ends = append(installs, fresh), append(ends, fresh.End.State)
		agreed := ends
		if n == 0 {
			agreed = append(agreed, ends[0]) // It takes two runs to match objects by name.
		}
		differences, _ = splitRemarks(slices.DeleteFunc(state.Agree(agreed).Compare(now), func(d state.Difference) bool {
			beats := func(run *Outcome) bool { return run.Heartbeats.Cover(d) }
			return beats(o) || slices.ContainsFunc(installs, beats) || !counts(d)
		}))
	}
	return differences
}

// intentAt returns what the user has asked for by a rest, or by the end.
func intentAt(o *Outcome, r Rest) (step.Intent, bool) {
	found := map[int]*unstructured.Unstructured{}
	for _, e := range o.Trace {
		if e.Kind == trace.Step && e.Step.Verb == step.Patch && len(e.Changes) > 0 && isCustomGroup(e.Changes[0].Object.Group) {
			found[e.Step.Index], _ = e.Changes[0].Old.(*unstructured.Unstructured)
		}
	}
	return step.IntentOf(stepsUpTo(o, r), found)
}

func stepsUpTo(o *Outcome, r Rest) []*step.Step {
	if r.Step == nil {
		return o.Plan.Steps
	}
	return o.Plan.UpTo(r.Step).Steps
}

// mostTellingOf returns a failure about the difference that says most, beside which the diff has all.
func mostTellingOf(name Name, o *Outcome, was string, differences []state.Difference) (*Failure, state.Difference) {
	d := mostTelling(differences)
	if own := slices.DeleteFunc(slices.Clone(differences), mirrors); len(own) > 0 {
		// An annotation is often the operator's note of a change that the same object shows better.
		d = own[max(0, slices.IndexFunc(own, func(d state.Difference) bool {
			return d.Object == own[0].Object && !state.Within(d.Path, "metadata.annotations")
		}))]
	}
	return &Failure{
		Check: name, Cause: d.Object.Kind + " " + aspect(d), Object: d.Object, Field: state.General(d.Path), Difference: d,
		Diff: state.RenderSides(was, "this run", differences), Run: o, Entries: o.End.Entries, Question: true, Compared: true,
	}, d
}

func aspect(d state.Difference) string {
	switch {
	case state.Within(d.Path, "status"):
		return "status"
	case d.Path != "":
		return "fields"
	case d.Was == nil:
		return "left over"
	default:
		return "missing"
	}
}

// Compare judges a run with no faults by some of the comparisons, and leaves it as it is.
func Compare(o *Outcome, lab Lab, names []Name) (failures []*Failure) {
	for _, name := range names {
		c := all[slices.IndexFunc(all, func(c *Check) bool { return c.Name == name })]
		if !lab.Rules().Cover(name, trace.Ref{}, "") {
			failures = append(failures, slices.DeleteFunc(c.Judge(o, lab), lab.Rules().Hide)...)
		}
	}
	return failures
}
