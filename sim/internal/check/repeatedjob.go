package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// RepeatedJob asks about an operator that starts a Job which has completed once more, with nothing
// changed. Much work can be done twice with no harm, so this is always a question.
const RepeatedJob Name = "repeated-job"

var repeatedJob = &Check{Name: RepeatedJob, OptIn: true, Judge: func(o *Outcome, _ Lab) []*Failure {
	// These are about the Jobs that were made since the last change to which one could be an answer.
	var made, completed []*trace.Change
	for _, c := range o.History[:o.End.Changes] {
		switch _, isJob := c.Latest().(*batchv1.Job); {
		case (c.By.Role == trace.ByUser || c.By.Role == trace.ByFault) && (!isJob || !startsDeletion(c)), holdsData(c.Object):
			made, completed = nil, nil
		case isJobWith(batchv1.JobComplete, c.New):
			if i := slices.IndexFunc(made, func(m *trace.Change) bool { return m.New.GetUID() == c.New.GetUID() }); i >= 0 {
				completed, made = append(completed, c), slices.Delete(made, i, i+1)
			}
		case startsAJob(c):
			// A timer, or a goroutine of the operator's own, may go by a schedule.
			i := slices.IndexFunc(completed, func(done *trace.Change) bool { return isSameJob(done, c) })
			if i >= 0 && c.By.Reconcile != nil && !c.By.Reconcile.Paced {
				return []*Failure{{
					Check: RepeatedJob, Cause: "Job", Object: c.Object, Run: o, Version: c.Version, Shown: []uint64{completed[i].Version}, Question: true, Compared: true,
					Message: fmt.Sprintf("%s made %s, though the same Job had completed and nothing that it depends on had changed", c.By.Name, c.Object),
				}}
			}
			made = append(made, c)
		}
	}
	return nil
}}

// isSameJob reports whether two changes are to Jobs that are alike, but for what the API server fills in.
func isSameJob(a, b *trace.Change) bool {
	first, _ := a.New.(*batchv1.Job)
	second, _ := b.New.(*batchv1.Job)
	return first.Namespace == second.Namespace && cmp.Or(first.GenerateName, first.Name) == cmp.Or(second.GenerateName, second.Name) &&
		controllerOf(first) == controllerOf(second) && maps.Equal(first.Annotations, second.Annotations) &&
		equality.Semantic.DeepEqual(first.Spec.Template.Spec, second.Spec.Template.Spec)
}
