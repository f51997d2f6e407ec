package kinds

import (
	"strings"
	"time"
	_ "time/tzdata" // so that a machine with no zone files knows the same zones

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

var cronJob = define(definition[*batchv1.CronJob]{
	version: batchv1.SchemeGroupVersion, resource: "cronjobs", shortNames: []string{"cj"}, categories: inAll,
	defaults: func(j *batchv1.CronJob) {
		fill(&j.Spec.ConcurrencyPolicy, batchv1.AllowConcurrent)
		fillPointer(&j.Spec.Suspend, false)
		fillPointer(&j.Spec.SuccessfulJobsHistoryLimit, 3)
		fillPointer(&j.Spec.FailedJobsHistoryLimit, 1)
		defaultPodSpec(&cronJobTemplate(j).Spec)
	},
	newGeneration: specChanged[*batchv1.CronJob],
	validate:      validateCronJob,
	validateCreate: func(j *batchv1.CronJob, c *check) {
		// A Job's name is this name and 11 characters, and must fit in a label.
		if len(j.Name) > 52 {
			c.invalid(metaPath.Child("name"), j.Name, "must be no more than 52 characters")
		}
	},
	status: &subresource[*batchv1.CronJob]{anyFinalizers: true},
	columns: nameAndAge(
		text("Schedule", func(j *batchv1.CronJob) string { return j.Spec.Schedule }),
		text("Timezone", func(j *batchv1.CronJob) string { return ptr.Deref(j.Spec.TimeZone, none) }),
		text("Suspend", func(j *batchv1.CronJob) string { return map[bool]string{true: "True", false: "False"}[*j.Spec.Suspend] }),
		number("Active", func(j *batchv1.CronJob) int { return len(j.Status.Active) }),
		text("Last Schedule", lastSchedule),
		containersColumn(cronJobTemplate),
		imagesColumn(cronJobTemplate),
		selectorColumn(func(j *batchv1.CronJob) *metav1.LabelSelector { return j.Spec.JobTemplate.Spec.Selector }),
	),
})

func cronJobTemplate(j *batchv1.CronJob) *corev1.PodTemplateSpec {
	return &j.Spec.JobTemplate.Spec.Template
}

func lastSchedule(j *batchv1.CronJob) string {
	if j.Status.LastScheduleTime == nil {
		return none
	}
	return since(j.Status.LastScheduleTime.Time)
}

func validateCronJob(j *batchv1.CronJob, c *check) {
	spec, jobPath := &j.Spec, specPath.Child("jobTemplate", "spec")
	c.requiredText(specPath.Child("schedule"), spec.Schedule, validSchedule)
	nonNegative(c, specPath.Child("startingDeadlineSeconds"), spec.StartingDeadlineSeconds)
	oneOf(c, specPath.Child("concurrencyPolicy"), spec.ConcurrencyPolicy, batchv1.AllowConcurrent, batchv1.ForbidConcurrent, batchv1.ReplaceConcurrent)
	c.jobSpec(jobPath, &spec.JobTemplate.Spec)
	if selector := spec.JobTemplate.Spec.Selector; selector != nil {
		c.invalid(jobPath.Child("selector"), selector, "`selector` will be auto-generated")
	}
	if ptr.Deref(spec.JobTemplate.Spec.ManualSelector, false) {
		c.add(field.NotSupported(jobPath.Child("manualSelector"), true, []string{"nil", "false"}))
	}
	c.textIfSet(specPath.Child("timeZone"), spec.TimeZone, validTimeZone)
	nonNegative(c, specPath.Child("successfulJobsHistoryLimit"), spec.SuccessfulJobsHistoryLimit)
	nonNegative(c, specPath.Child("failedJobsHistoryLimit"), spec.FailedJobsHistoryLimit)
}

func validSchedule(schedule string) []string {
	if strings.Contains(schedule, "TZ") {
		return []string{"cannot use TZ or CRON_TZ in schedule, use timeZone field instead"}
	}
	if _, err := cron.ParseStandard(schedule); err != nil {
		return []string{err.Error()}
	}
	return nil
}

func validTimeZone(name string) []string {
	if name == "" || strings.EqualFold(name, "Local") {
		return []string{"timeZone must be an explicit time zone as defined in https://www.iana.org/time-zones"}
	}
	if _, err := time.LoadLocation(name); err != nil {
		return []string{err.Error()}
	}
	return nil
}
