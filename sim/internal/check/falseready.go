package check

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// FalseReady asks about a custom object that says it is ready, while a workload of its own has no
// ready Pod. Some operators mean only that they have written their children, so this is always a question.
const FalseReady Name = "false-ready"

// noticedWithin is how long an operator may take to report that a workload is down.
// The Pods of a lost node are not ready for five minutes before they are replaced.
const noticedWithin = 4 * time.Minute

var falseReady = &Check{Name: FalseReady, OptIn: true, Judge: func(o *Outcome, lab Lab) []*Failure {
	if slices.ContainsFunc(o.Plan.Departures, o.mayHinderOperators) {
		o = faultless(o, lab)
	}
	if !o.Passed() {
		return nil
	}
	watch := readiness{ready: map[types.UID]*trace.Change{}}
	for _, c := range o.History[:o.End.Changes] {
		if f := watch.judge(o, c.At); f != nil {
			return []*Failure{f}
		}
		watch.follow(c)
	}
	return appendOne(nil, watch.judge(o, o.Trace[o.End.Entries-1].At))
}}

// mayHinderOperators holds for every departure but one that hit only a Pod or a node.
func (o *Outcome) mayHinderOperators(d schedule.Departure) bool {
	return d.At != schedule.AtSetup && !slices.ContainsFunc(o.Intrusions, func(e *trace.Entry) bool { return e.Intrusion == trace.Mishap && e.Departure.Type == d.Type })
}

// A readiness holds the changes since which custom objects have said that they are ready, and since which workloads have been down.
type readiness struct {
	ready map[types.UID]*trace.Change
	down  []*trace.Change
}

func (r *readiness) follow(c *trace.Change) {
	uid := c.Latest().GetUID()
	if readyField(c.New) == "" {
		delete(r.ready, uid)
	} else {
		r.ready[uid] = cmp.Or(r.ready[uid], c)
	}
	if isSame := func(since *trace.Change) bool { return since.New.GetUID() == uid }; !isDown(c.New) {
		r.down = slices.DeleteFunc(r.down, isSame)
	} else if !slices.ContainsFunc(r.down, isSame) {
		r.down = append(r.down, c)
	}
}

func (r *readiness) judge(o *Outcome, now time.Duration) *Failure {
	for _, down := range r.down {
		ready := r.ready[ptr.Deref(metav1.GetControllerOfNoCopy(down.New), metav1.OwnerReference{}).UID]
		if ready == nil {
			continue
		}
		if due := max(ready.At, down.At) + noticedWithin; due < now {
			field := readyField(ready.New)
			return &Failure{
				Check: FalseReady, Cause: ready.Object.Kind, Object: ready.Object, Field: "status", Run: o, Question: true, Compared: true,
				Entries: slices.IndexFunc(o.Trace, func(e *trace.Entry) bool { return e.At > due }),
				Message: fmt.Sprintf("%s goes on saying %s, though its %s has had no ready Pod for more than %d minutes", ready.Object, field, down.Object, noticedWithin/time.Minute),
			}
		}
	}
	return nil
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

// readyWords are those by which a status says that its object works.
var readyWords = []string{"Ready", "Available", "Healthy", "Running"}

// readyField returns the words in which a custom object says that it is ready, or "". A status of an earlier generation says nothing.
func readyField(obj kinds.Object) string {
	custom, ok := obj.(*unstructured.Unstructured)
	if !ok || custom.GetDeletionTimestamp() != nil {
		return ""
	}
	isOld := func(fields map[string]any) bool {
		observed, _ := fields["observedGeneration"].(int64)
		return observed > 0 && observed < custom.GetGeneration()
	}
	status, _ := custom.Object["status"].(map[string]any)
	if isOld(status) {
		return ""
	}
	conditions, _ := status["conditions"].([]any)
	for _, word := range readyWords {
		for _, item := range conditions {
			// One that is false outweighs a phase.
			if condition, _ := item.(map[string]any); condition["type"] == word {
				if condition["status"] != "True" || isOld(condition) {
					return ""
				}
				return word + "=True"
			}
		}
	}
	for _, name := range []string{"ready", "phase", "state", "status"} {
		if word, _ := status[name].(string); status[name] == true || slices.Contains(readyWords, word) {
			return fmt.Sprintf("%s: %v", name, status[name])
		}
	}
	return ""
}
