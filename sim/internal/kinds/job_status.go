package kinds

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/utils/ptr"
)

func jobIs(j *batchv1.Job, condition batchv1.JobConditionType) bool {
	return slices.ContainsFunc(j.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Type == condition && c.Status == corev1.ConditionTrue
	})
}

func validateJobStatus(j, old *batchv1.Job, c *check) {
	nonNegative(c, statusPath.Child("active"), &j.Status.Active)
	nonNegative(c, statusPath.Child("succeeded"), &j.Status.Succeeded)
	nonNegative(c, statusPath.Child("failed"), &j.Status.Failed)
	c.jobConditions(j)
	c.jobEnd(j)
	c.jobProgress(j, old)
}

func (c *check) jobConditions(j *batchv1.Job) {
	refuse := func(when bool, detail string) {
		if when {
			c.invalid(statusPath.Child("conditions"), j.Status.Conditions, detail)
		}
	}
	complete, failed := jobIs(j, batchv1.JobComplete), jobIs(j, batchv1.JobFailed)
	succeeding, failing := jobIs(j, batchv1.JobSuccessCriteriaMet), jobIs(j, batchv1.JobFailureTarget)
	refuse(complete && failed, "cannot set Complete=True and Failed=true conditions")
	refuse(complete && failing, "cannot set Complete=True and FailureTarget=true conditions")
	refuse(failed && !failing, "cannot set Failed=True condition without the FailureTarget=true condition")
	refuse(complete && !succeeding, "cannot set Complete=True condition without the SuccessCriteriaMet=true condition")
	refuse(succeeding && failing, "cannot set SuccessCriteriaMet=True and FailureTarget=true conditions")
}

// jobEnd checks the fields that must agree with whether the Job has finished.
func (c *check) jobEnd(j *batchv1.Job) {
	status, complete := &j.Status, jobIs(j, batchv1.JobComplete)
	if complete && status.CompletionTime == nil {
		c.required(statusPath.Child("completionTime"), "completionTime is required for Complete jobs")
	}
	if !complete && status.CompletionTime != nil {
		c.invalid(statusPath.Child("completionTime"), status.CompletionTime, "cannot set completionTime when there is no Complete=True condition")
	}
	if !complete && !jobIs(j, batchv1.JobFailed) {
		return
	}
	if status.Active > 0 {
		c.invalid(statusPath.Child("active"), status.Active, "active>0 is invalid for finished job")
	}
	if status.StartTime == nil && !ptr.Deref(j.Spec.Suspend, false) {
		c.required(statusPath.Child("startTime"), "startTime is required for finished job")
	}
}

// jobProgress refuses a status that goes backwards.
func (c *check) jobProgress(j, old *batchv1.Job) {
	for _, terminal := range []batchv1.JobConditionType{batchv1.JobFailed, batchv1.JobComplete, batchv1.JobFailureTarget, batchv1.JobSuccessCriteriaMet} {
		if jobIs(old, terminal) && !jobIs(j, terminal) {
			c.invalid(statusPath.Child("conditions"), j.Status.Conditions, fmt.Sprintf("cannot disable the terminal %s=True condition", terminal))
		}
	}
	if j.Status.Failed < old.Status.Failed {
		c.invalid(statusPath.Child("failed"), j.Status.Failed, "cannot decrease the failed counter")
	}
	if elastic := isIndexed(&j.Spec) && same(j.Spec.Completions, j.Spec.Parallelism); !elastic && j.Status.Succeeded < old.Status.Succeeded {
		c.invalid(statusPath.Child("succeeded"), j.Status.Succeeded, "cannot decrease the succeeded counter")
	}
	if old.Status.CompletionTime != nil {
		immutable(c, statusPath.Child("completionTime"), j.Status.CompletionTime, old.Status.CompletionTime)
	}
	if old.Status.StartTime != nil && j.Status.StartTime == nil && !ptr.Deref(j.Spec.Suspend, false) {
		c.required(statusPath.Child("startTime"), "startTime cannot be removed for unsuspended job")
	}
}

var jobColumns = nameAndAge(
	text("Status", jobSummary),
	text("Completions", jobCompletions),
	text("Duration", jobDuration),
	containersColumn(jobTemplate),
	imagesColumn(jobTemplate),
	selectorColumn(func(j *batchv1.Job) *metav1.LabelSelector { return j.Spec.Selector }),
)

func jobTemplate(j *batchv1.Job) *corev1.PodTemplateSpec { return &j.Spec.Template }

func jobSummary(j *batchv1.Job) string {
	if j.DeletionTimestamp != nil && !jobIs(j, batchv1.JobComplete) && !jobIs(j, batchv1.JobFailed) {
		return "Terminating"
	}
	for _, condition := range []batchv1.JobConditionType{
		batchv1.JobComplete, batchv1.JobFailed, batchv1.JobSuspended, batchv1.JobFailureTarget, batchv1.JobSuccessCriteriaMet,
	} {
		if jobIs(j, condition) {
			return string(condition)
		}
	}
	return "Running"
}

func jobCompletions(j *batchv1.Job) string {
	text := ratio(j.Status.Succeeded, ptr.Deref(j.Spec.Completions, 1))
	if j.Spec.Completions == nil && *j.Spec.Parallelism > 1 {
		return fmt.Sprintf("%s of %d", text, *j.Spec.Parallelism)
	}
	return text
}

func jobDuration(j *batchv1.Job) string {
	if j.Status.StartTime == nil {
		return ""
	}
	return duration.HumanDuration(ptr.Deref(j.Status.CompletionTime, metav1.Now()).Sub(j.Status.StartTime.Time))
}
