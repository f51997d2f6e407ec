package check

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

func isFailedJob(obj kinds.Object) bool { return isJobWith(batchv1.JobFailed, obj) }

func isJobWith(condition batchv1.JobConditionType, obj kinds.Object) bool {
	job, ok := obj.(*batchv1.Job)
	return ok && slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Type == condition && c.Status == corev1.ConditionTrue
	})
}

func isFinishedJob(obj kinds.Object) bool {
	return isFailedJob(obj) || isJobWith(batchv1.JobComplete, obj)
}

// finishes reports whether an object is a Job that comes to an end in a history.
func finishes(history []*trace.Change, object trace.Ref) bool {
	return slices.ContainsFunc(history, func(c *trace.Change) bool { return c.Object == object && isFinishedJob(c.New) })
}

// startsAJob reports whether a change is an operator's create of one.
func startsAJob(c *trace.Change) bool {
	_, isJob := c.New.(*batchv1.Job)
	return isJob && c.Old == nil && c.By.Role == trace.ByOperator
}

// isExpiring reports whether a difference is a finished Job that is left over, and that its time to live will take away.
func isExpiring(o *Outcome, d state.Difference) bool {
	return isWhole(d) && d.Was == nil && slices.ContainsFunc(o.History, func(c *trace.Change) bool {
		job, ok := c.New.(*batchv1.Job)
		return ok && c.Object == d.Object && isFinishedJob(job) && job.Spec.TTLSecondsAfterFinished != nil
	})
}
