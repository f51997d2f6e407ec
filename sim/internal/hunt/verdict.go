package hunt

import (
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/internal/reference"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

// A verdict is what a failure means.
type verdict uint8

const (
	fair verdict = iota // the result of the hunt's own act
	asked
	found
)

func verdictOf(t trial, f *check.Failure) verdict {
	faults := faultsIn(f.Run)
	switch {
	case followsFromIdleness(f), f.Check == check.RefusedPods && t.Change != nil && t.Change.Guessed:
		return fair
	case slices.ContainsFunc(f.Run.Plan.Departures, func(d schedule.Departure) bool { return d.Variant == fault.SidecarFirst }):
		return asked // Many operators take the first container for theirs, and few clusters gainsay them.
	case t.Sort == workload.TakenName && f.Check != check.CacheMutation:
		return asked // Many operators take a child for granted as they made it, with its first volume or its map of data.
	case f.Check == check.HotLoop && rivalIn(f) != "":
		return asked
	case t.Change != nil && t.Change.Twin && f.Check != check.Panic && (f.Check != check.ErrorLoop || !t.Fresh):
		return asked // The operator may count on its users not to say two things of one key.
	case isCertain(f) && !f.Question && (f.Check != check.HotLoop || t.Sort != workload.Sibling):
		return found
	case missesAPodForEver(f):
		return found
	case f.Question, slices.ContainsFunc(faults, isDoubtful) && !f.OfUser, slices.Contains(faults, outage) && f.Compared:
		// An operator may set itself a deadline, and say that it has passed.
		return asked
	case f.Check == check.WrongDelete && missesANewObject(f):
		return asked // The user could as well have made it a moment later, and the operator would have done the same.
	case remakesASample(f.Run):
		return asked // An operator may make a default object whenever it starts.
	case (f.Check == check.MissedWakeup || f.Check == check.Restart || f.Compared) && posesAsAChild(f):
		return asked // The kind may be for the operator alone to make, so that it need not look out for others.
	case t.IsPartialAt(f.Run.Step) && (f.Check == check.ErrorLoop || f.Check == check.Converged):
		return asked // A sample may need the others.
	case f.Check == check.Forbidden && t.Change != nil && t.Change.Embeds && f.Object.Kind == vary.EmbeddedKind:
		return asked // The hunt chose that kind, for a field that takes any object.
	case t.Sort == workload.Lifecycle, len(faults) > 0 && t.Sort == workload.Edit:
		return found
	case t.Sort == workload.Surroundings && f.Check == check.StuckDeletion:
		return fair // An operator may hold on to what a sample needs.
	case t.MadeUp:
		return asked // The field may not mean the object that the hunt made for it.
	case t.Fresh && (f.Check == check.ErrorLoop || f.Check == check.Converged):
		return verdictOfBadValue(*t.Change, f)
	case t.Fresh && f.Check == check.MissedWakeup && (t.Change.Way == vary.Remove || t.Change.Guessed):
		return asked // The schema may allow a sample that the operator was never meant for.
	case slices.Contains(findings[t.Sort], f.Check), t.Sort == workload.Edit && f.Check == check.ErrorLoop && immutable.MatchString(f.Message):
		return found
	default:
		return asked
	}
}

// missesANewObject reports whether a failure comes while the event of an object that the user has made for the first time is on its way.
func missesANewObject(f *check.Failure) bool {
	before := trace.UpTo(f.Run.Trace, f.Version)
	return slices.ContainsFunc(f.Run.History, func(c *trace.Change) bool {
		tells := func(e *trace.Entry) bool {
			return e.Kind == trace.Event && e.Object.Kind == c.Object.Kind && e.Version >= c.Version
		}
		return c.By.Role == trace.ByUser && c.Ordinal == 1 && c.Version < f.Version &&
			!slices.ContainsFunc(before, tells) && slices.ContainsFunc(f.Run.Trace[len(before):], tells)
	})
}

// remakesASample reports whether an operator, after a start and outside any reconcile, has made an object that the user had deleted before that start.
func remakesASample(o *check.Outcome) bool {
	var deleted, goneAtStart []trace.Ref
	for _, e := range o.Trace {
		if e.Kind == trace.Note && e.Verb == "start" {
			goneAtStart = deleted
		}
		for _, c := range e.Changes {
			if c.Old == nil && c.By.Role == trace.ByOperator && c.By.Reconcile == nil && slices.Contains(goneAtStart, c.Object) {
				return true
			}
			if c.By.Role == trace.ByUser && c.Verb == "delete" {
				deleted = append(deleted, c.Object)
			}
		}
	}
	return false
}

// posesAsAChild reports whether a failure is about a kind of which the operator has made a child for some owner, while the user has made one that names that owner.
func posesAsAChild(f *check.Failure) bool {
	return slices.ContainsFunc(f.Run.History, func(c *trace.Change) bool {
		if c.Old != nil || c.By.Role != trace.ByOperator || c.Object.Kind != f.Object.Kind || state.OwnerOf(c.New) == nil {
			return false
		}
		return slices.ContainsFunc(f.Run.Plan.Steps, func(s *step.Step) bool {
			return s.Object != nil && s.Object.GetKind() == c.Object.Kind && s.Object.GetName() != c.Object.Name &&
				reference.Mentions(s.Object.Object["spec"], state.OwnerOf(c.New).Name)
		})
	})
}

// missesAPodForEver reports whether an operator goes on failing because a Pod is gone. It may
// replace that Pod or report its loss, but Pods are lost in every cluster, and none comes back.
func missesAPodForEver(f *check.Failure) bool {
	return f.Check == check.ErrorLoop && !f.Question &&
		slices.ContainsFunc(reference.MissingIn(f.Message), func(m reference.Missing) bool { return m.Is("Pod") }) &&
		slices.ContainsFunc(f.Run.Intrusions, func(e *trace.Entry) bool { return e.Intrusion == trace.Mishap })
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
var immutable = regexp.MustCompile(`field is immutable|updates to statefulset spec for fields other than|may not change once set|cannot change roleRef|pod updates may not change`)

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
	workload.Waiting:  {check.MissedWakeup},
	workload.Absence:  {check.MissedWakeup, check.ErrorLoop},
}

// verdictOfBadValue judges an operator that cannot work with a sample that its schema allows.
// It may refuse a value. But it should know that a field is optional, what the server takes, and how to pause.
func verdictOfBadValue(c change, f *check.Failure) verdict {
	if f.Check == check.ErrorLoop && !c.Guessed && (c.Way == vary.Remove || vary.IsPause(c.Field) || strings.Contains(f.Message, " is invalid: ")) {
		return asked
	}
	return fair
}

// isDoubtful reports whether a correct controller may be built on the assumption that a fault does not happen.
func isDoubtful(name schedule.Type) bool {
	return slices.Contains([]schedule.Type{staleReplica, "late-write", platformWebhook}, name) || slices.Contains(fault.Types(), name) && fault.Of(name).Intrusion != trace.NoIntrusion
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
