package check

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// FalseReady asks about a custom object that says all is well, while a workload of its own is in
// trouble. Some operators mean only that they have written their children, so this is always a question.
const FalseReady Name = "false-ready"

// noticedWithin is how long an operator may take to report trouble.
// The Pods of a lost node are not ready for five minutes before they are replaced.
const noticedWithin = 4 * time.Minute

var falseReady = &Check{Name: FalseReady, OptIn: true, Judge: func(o *Outcome, lab Lab) (failures []*Failure) {
	if slices.ContainsFunc(o.Plan.Departures, o.mayHinderOperators) {
		o = faultless(o, lab)
	}
	if !o.Passed() {
		return nil
	}
	history, end := o.History[:o.End.Changes], o.Trace[o.End.Entries-1].At
	for _, t := range troubles {
		for _, bad := range spansOf(history, end, t.has) {
			if f := t.unreported(o, bad, end); f != nil {
				failures = append(failures, f)
				break
			}
		}
	}
	return failures
}}

// mayHinderOperators holds for every departure but one that hit only a Pod or a node.
func (o *Outcome) mayHinderOperators(d schedule.Departure) bool {
	return d.At != schedule.AtSetup && !slices.ContainsFunc(o.Intrusions, func(e *trace.Entry) bool { return e.Intrusion == trace.Mishap && e.Departure.Type == d.Type })
}

// A trouble is a state of a workload that its owner's status should not belie.
type trouble struct {
	cause, text string
	has         func(kinds.Object) bool
	// denial returns the words by which a status denies it, or "".
	denial func(status) string
	// alone is set if it counts only in an owner's only workload. A Job may be one try of several, or a server's chore.
	alone bool
}

var troubles = []trouble{
	{cause: "down", text: "has had no ready Pod", has: isDown, denial: status.ready},
	{cause: "stuck", text: "has been stuck in a rollout", has: isStuckInRollout, denial: status.settled},
	{cause: "failed", text: "has been marked as failed", has: isFailedJob, denial: status.unfailed, alone: true},
}

func (t trouble) unreported(o *Outcome, bad span, end time.Duration) *Failure {
	history, owner := o.History[:o.End.Changes], metav1.GetControllerOfNoCopy(bad.first.New)
	if owner == nil || t.alone && hasSiblingWorkload(history, bad.first) {
		return nil
	}
	denies := func(obj kinds.Object) bool { return obj.GetUID() == owner.UID && t.denial(statusOf(obj)) != "" }
	for _, well := range spansOf(history, end, denies) {
		if due := max(well.first.At, bad.first.At) + noticedWithin; due < min(well.until, bad.until) {
			return &Failure{
				Check: FalseReady, Cause: well.first.Object.Kind + " " + t.cause, Object: well.first.Object, Field: "status", Run: o, Question: true, Compared: true,
				Entries: slices.IndexFunc(o.Trace, func(e *trace.Entry) bool { return e.At > due }), At: due,
				Message: fmt.Sprintf("%s goes on saying %s, though its %s %s for more than %d minutes",
					well.first.Object, t.denial(statusOf(well.last)), bad.first.Object, t.text, noticedWithin/time.Minute),
			}
		}
	}
	return nil
}

// A span is a time in which something held of one object: from a change on, and up to a last version.
type span struct {
	first *trace.Change
	last  kinds.Object
	until time.Duration
}

// spansOf returns those that are longer than an operator may take to notice.
func spansOf(history []*trace.Change, end time.Duration, holds func(kinds.Object) bool) (spans []span) {
	open := map[trace.Ref]int{}
	for _, c := range history {
		switch i, isOpen := open[c.Object]; {
		case c.New == nil || !holds(c.New):
			if delete(open, c.Object); isOpen {
				spans[i].until = c.At
			}
		case isOpen:
			spans[i].last = c.New
		default:
			open[c.Object], spans = len(spans), append(spans, span{c, c.New, end})
		}
	}
	return slices.DeleteFunc(spans, func(s span) bool { return s.until-s.first.At <= noticedWithin })
}

// isDown reports whether an object is a workload that wants Pods, and has none that is ready.
func isDown(obj kinds.Object) bool {
	switch w := obj.(type) {
	case *appsv1.Deployment:
		return ptr.Deref(w.Spec.Replicas, 1) > 0 && w.Status.ReadyReplicas == 0
	case *appsv1.StatefulSet:
		return ptr.Deref(w.Spec.Replicas, 1) > 0 && w.Status.ReadyReplicas == 0
	case *appsv1.DaemonSet:
		return w.Status.DesiredNumberScheduled > 0 && w.Status.NumberReady == 0
	}
	return false
}

// isStuckInRollout reports whether a Deployment's old Pods serve, since its new ones do not get ready.
func isStuckInRollout(obj kinds.Object) bool {
	d, ok := obj.(*appsv1.Deployment)
	return ok && !d.Spec.Paused && d.Status.ReadyReplicas > 0 && d.Status.Replicas > max(d.Status.UpdatedReplicas, d.Status.ReadyReplicas)
}

func hasSiblingWorkload(history []*trace.Change, workload *trace.Change) bool {
	return slices.ContainsFunc(history, func(c *trace.Change) bool {
		return c.Old == nil && c.Object != workload.Object && (c.Object.Group == appsv1.GroupName || c.Object.Group == batchv1.GroupName) &&
			controllerOf(c.New) == controllerOf(workload.New)
	})
}
