package hunt

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/engine"
	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/vary"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// endlessRun is what the budget is charged for a run that never came to rest.
const endlessRun = 100

// A trial is a workload, with how the hunt came to it.
type trial struct {
	workload.Workload
	// change is the one that the workload is about, if there is one.
	change *vary.Change
	// given is set for the samples as they are, fresh for a new sample with a change, and mixed for a mix.
	given, fresh, mixed bool
	// plain is set for the first lifecycle, which deletes the samples in the usual way.
	plain bool
	// madeUp is set if the workload is about a needed object that was not given.
	madeUp bool
}

func (t trial) comparisons() []check.Name {
	switch {
	case t.Sort == workload.Sibling || t.Sort == workload.Namesake:
		return []check.Name{check.Interference, check.History}
	case t.Sort == workload.Edit && t.change != nil && asksForAnEffect(*t.change):
		return []check.Name{check.History, check.NoEffect, check.InUse}
	case t.Sort == workload.Recovery:
		return []check.Name{check.History} // A rollout that cannot end keeps the old Pods.
	default:
		return []check.Name{check.History, check.InUse}
	}
}

// asksForAnEffect leaves out the changes that often say what the operator assumes anyway.
func asksForAnEffect(c vary.Change) bool {
	fields, isObject := c.Value.(map[string]any)
	empty := c.Value == false || c.Value == int64(0) || isObject && len(fields) == 0
	return c.Way == vary.Edit || c.Way == vary.Add && (!empty || !isObject && c.Defaulted)
}

// A verdict is what a failure means.
type verdict uint8

const (
	fair verdict = iota // the result of the hunt's own act
	asked
	found
)

// take judges all that a run showed by itself.
func (h *hunt) take(t trial, o *check.Outcome) {
	rest := *o
	rest.Failure, rest.Questions = nil, nil
	switch {
	case t.given || h.Lab.Halted() != nil || errors.As(o.Err, new(*world.Escape)):
	case errors.As(o.Err, new(*engine.StepError)):
		rest.Err = nil // The user would be refused too.
	case o.Err != nil:
		rest.Err = nil
		h.noteOnce(o.Err.Error(), fmt.Sprintf("The hunt could not judge %s: %v.", t.Doing, o.Err))
	case o.Unfinished != nil && t.Sort != workload.Lifecycle:
		rest.Unfinished, h.uncounted = nil, h.uncounted-endlessRun
		h.noteOnce("unfinished", fmt.Sprintf("The hunt could not judge %s: %v.", t.Doing, o.Unfinished))
	}
	if t.Sort != workload.Lifecycle || !o.Plan.Undisturbed {
		rest.Warnings = nil // Habits show in the plain runs, and the others would repeat them for each field.
	}
	h.Take(&rest)
	if i := slices.IndexFunc(o.Questions, func(f *check.Failure) bool { return f.Check == check.Unrepaired }); i >= 0 && o.Failure == nil {
		h.judge(t, o.Questions[i]) // The others follow from it.
		return
	}
	for _, f := range o.Questions[:min(len(o.Questions), 1)] {
		h.judge(t, f)
	}
	if o.Failure != nil {
		h.judge(t, o.Failure)
	}
}

func (h *hunt) noteOnce(key, text string) {
	if !h.met[key] {
		h.met[key] = true
		h.Note(text)
	}
}

// disturbed makes a run with faults, and judges it. If its workload fails without them, that is what counts.
func (h *hunt) disturbed(t trial, p plan.Plan) *check.Outcome {
	h.announce(p.Seed)
	if len(p.Departures) == 1 && p.Departures[0].Type == tamper {
		// Whatever else a stranger's change brings about follows from its staying.
		p.Off = append(p.Off, string(check.MissedWakeup), string(check.Restart), string(check.Divergence), string(check.WrongDelete))
	}
	o := h.Make(p)
	if o.Failure != nil && len(o.Plan.Setup()) == 0 {
		if base := h.Lab.Baseline(o.Plan); base.Yardstick == nil {
			o = base.Runs[len(base.Runs)-1]
		}
	}
	h.take(t, o)
	return o
}

func (h *hunt) judge(t trial, f *check.Failure) {
	if h.Setup.Rules.Hide(f) || h.Lab.Halted() != nil {
		return
	}
	faults := faultsIn(f.Run)
	if doubtful := slices.IndexFunc(faults, isDoubtful); doubtful >= 0 && len(faults) > 1 && !h.knows(t, f) {
		without := f.Run.Plan.Keeping(func(d schedule.Departure) bool { return d.Type != faults[doubtful] })
		if same := h.Lab.Try(without).Find(f); same != nil {
			f = same
		}
	}
	if h.isRetained(t, f) {
		h.ask(t, f)
		return
	}
	switch verdictOf(t, f) {
	case found:
		h.find(t, f)
	case asked:
		h.ask(t, f)
	case fair:
	}
}

// isRetained reports whether a failure is about outside resources that the operator keeps even
// after a plain deletion, as one may that guards data. One that deletes them then must always do so.
func (h *hunt) isRetained(t trial, f *check.Failure) bool {
	if f.Check != check.Divergence || f.Object.Group != state.ExternalGroup {
		return false
	}
	key := "retains " + f.Object.Kind
	h.met[key] = h.met[key] || t.plain && f.Run.Plan.Undisturbed
	return h.met[key] && slices.ContainsFunc(f.Run.Plan.Steps, func(s *step.Step) bool { return s.Verb == step.Delete })
}

func verdictOf(t trial, f *check.Failure) verdict {
	faults := faultsIn(f.Run)
	switch {
	case slices.ContainsFunc(f.Run.Plan.Departures, func(d schedule.Departure) bool { return d.Variant == fault.SidecarFirst }):
		return asked // Many operators take the first container for theirs, and few clusters gainsay them.
	case f.Check == check.HotLoop && rivalIn(f) != "":
		return asked
	case isCertain(f) && !f.Question && (f.Check != check.HotLoop || t.Sort != workload.Sibling):
		return found
	case f.Question, slices.ContainsFunc(faults, isDoubtful) && !f.OfUser, slices.Contains(faults, outage) && f.Compared:
		// An operator may set itself a deadline, and say that it has passed.
		return asked
	case t.Sort == workload.Lifecycle, len(faults) > 0 && t.Sort == workload.Edit:
		return found
	case t.Sort == workload.Surroundings && f.Check == check.StuckDeletion:
		return fair // An operator may hold on to what a sample needs.
	case t.madeUp:
		return asked // The field may not mean the object that the hunt made for it.
	case t.fresh && (f.Check == check.ErrorLoop || f.Check == check.Converged):
		return verdictOfBadValue(*t.change, f)
	case t.fresh && f.Check == check.MissedWakeup && (t.change.Way == vary.Remove || t.change.Guessed):
		return asked // The schema may allow a sample that the operator was never meant for.
	case slices.Contains(findings[t.Sort], f.Check), t.Sort == workload.Edit && f.Check == check.ErrorLoop && immutable.MatchString(f.Message):
		return found
	default:
		return asked
	}
}

// addOns are the built-in controllers whose job some operators do themselves.
var addOns = []string{"load-balancer", "cloud-node", "route", "volume-attachment"}

const collector = "garbage-collector"

// rivalIn returns the built-in controller with which a run ended in a loop that a real cluster
// may not have. That may lack an add-on, and its collector may win the race of a foreground deletion.
func rivalIn(f *check.Failure) string {
	o := f.Run
	const lastChanges = 100
	foreground := slices.ContainsFunc(o.Plan.Steps, func(s *step.Step) bool {
		return ptr.Deref(s.Options.PropagationPolicy, "") == metav1.DeletePropagationForeground && (o.Step == nil || s.Index <= o.Step.Index)
	})
	for _, c := range o.History[max(0, len(o.History)-lastChanges):] {
		if c.By.Role == trace.ByCluster && c.Object.Kind == f.Object.Kind && (slices.Contains(addOns, c.By.Name) || foreground && c.By.Name == collector) {
			return c.By.Name
		}
	}
	return ""
}

// immutable matches the ways in which the API server refuses to change a field.
var immutable = regexp.MustCompile(`field is immutable|updates to statefulset spec for fields other than|may not change once set`)

// isCertain reports whether a failure is wrong whatever the user did.
func isCertain(f *check.Failure) bool {
	return f.Check == check.Panic || f.Check == check.CacheMutation || f.Check == check.HotLoop
}

// findings lists the checks whose failure, with no fault, is wrong for any author in each
// sort of workload. Others may follow from a value that means "pause" or "retain", from
// a choice not to watch something, or from the operator being meant for one resource.
var findings = map[workload.Sort][]check.Name{
	workload.Edit:     {check.History, check.MissedWakeup, check.Restart, check.Forbidden, check.Invariant, check.StuckReconcile},
	workload.Recovery: {check.History, check.MissedWakeup},
	workload.Absence:  {check.MissedWakeup, check.ErrorLoop},
}

// verdictOfBadValue judges an operator that cannot work with a sample that its schema allows.
// It may refuse a value. But it should know that a field is optional, and what the server takes.
func verdictOfBadValue(c vary.Change, f *check.Failure) verdict {
	if f.Check == check.ErrorLoop && !c.Guessed && (c.Way == vary.Remove || strings.Contains(f.Message, " is invalid: ")) {
		return asked
	}
	return fair
}

// isDoubtful reports whether a correct controller may be built on the assumption that a fault does not happen.
func isDoubtful(name schedule.Type) bool {
	return slices.Contains([]schedule.Type{"stale-replica", "late-write", platformWebhook}, name) || slices.Contains(fault.Types(), name) && fault.Of(name).Intrusion != trace.NoIntrusion
}

// faultsIn returns the types of those that a run's plan holds.
func faultsIn(o *check.Outcome) (faults []schedule.Type) {
	for _, d := range o.Plan.Departures {
		if d.Type.IsFault() && !slices.Contains(faults, d.Type) {
			faults = append(faults, d.Type)
		}
	}
	return faults
}

// sampleOf names the object that a trial is about.
func (h *hunt) sampleOf(t trial) trace.Ref {
	sample := h.given.Samples[0]
	if t.change != nil {
		sample = t.change.To
	}
	return trace.Ref{Kind: sample.GetKind(), Namespace: sample.GetNamespace(), Name: sample.GetName()}
}
