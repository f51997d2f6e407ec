package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// cronJobs starts the Jobs of each CronJob, follows them in its status, and prunes the finished ones.
type cronJobs struct {
	*Actor
	resource *apiserver.Resource
	// passing is the latest stretch of time that the test has let pass.
	passing stretch
	// started counts each CronJob's Jobs in that stretch.
	started map[types.UID]int
}

func newCronJobs(a *Actor) controller {
	return &cronJobs{a, findResource(a.set.server, batchv1.GroupName, "CronJob"), stretch{time.Now(), time.Now()}, map[types.UID]int{}}
}

func (c *cronJobs) observe(change *apiserver.Change) {
	switch change.Resource {
	case c.resource:
		if change.Type == watch.Deleted {
			delete(c.started, change.New.GetUID())
		}
		c.enqueueChanged(change)
	case c.kinds.job:
		if e := c.cache.controllerOf(change.New, c.resource); e != nil && (change.Type == watch.Deleted || isFinished(change.New.(*batchv1.Job))) {
			c.enqueue(e.key)
		}
	}
}

// A cronRun is one sync of a CronJob.
type cronRun struct {
	*cronJobs
	key     key
	cronJob *batchv1.CronJob
	status  *batchv1.CronJobStatus // as it is to be written
}

func (c *cronJobs) sync(k key) error {
	cronJob, ok := get[*batchv1.CronJob](c.cache, k)
	if !ok {
		return nil
	}
	r := &cronRun{c, k, cronJob, cronJob.Status.DeepCopy()}
	jobs := filter(list[*batchv1.Job](c.cache, ownedBy(cronJob.UID)), func(job *batchv1.Job) bool { return metav1.IsControlledBy(job, cronJob) })
	r.noteFinished(jobs)
	return cmp.Or(
		r.prune(jobs, batchv1.JobComplete, cronJob.Spec.SuccessfulJobsHistoryLimit),
		r.prune(jobs, batchv1.JobFailed, cronJob.Spec.FailedJobsHistoryLimit),
		r.startIfDue(), r.publish())
}

func (r *cronRun) noteFinished(jobs []*batchv1.Job) {
	r.status.Active = slices.DeleteFunc(r.status.Active, func(reference corev1.ObjectReference) bool {
		job, ok := r.activeJob(reference)
		return !ok || isFinished(job)
	})
	for _, job := range jobs {
		if end := job.Status.CompletionTime; end != nil && (r.status.LastSuccessfulTime == nil || r.status.LastSuccessfulTime.Before(end)) {
			r.status.LastSuccessfulTime = end.DeepCopy()
		}
	}
}

func (r *cronRun) activeJob(reference corev1.ObjectReference) (*batchv1.Job, bool) {
	return get[*batchv1.Job](r.cache, key{r.kinds.job, reference.Namespace, reference.Name})
}

// prune deletes the oldest of the Jobs that ended in one way, down to limit of them.
func (r *cronRun) prune(jobs []*batchv1.Job, end batchv1.JobConditionType, limit *int32) error {
	ended := filter(jobs, func(job *batchv1.Job) bool { return jobCondition(&job.Status, end) != nil })
	slices.SortStableFunc(ended, func(a, b *batchv1.Job) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	for i := 0; limit != nil && i < len(ended)-int(*limit); i++ {
		if err := r.deleteJob(ended[i]); err != nil {
			return err
		}
	}
	return nil
}

func (r *cronRun) deleteJob(job *batchv1.Job) error {
	return r.delete(r.kinds.job, job, propagation(metav1.DeletePropagationBackground))
}

func (r *cronRun) startIfDue() error {
	due, ok := r.dueRun()
	policy := r.cronJob.Spec.ConcurrencyPolicy
	if !ok || policy == batchv1.ForbidConcurrent && len(r.status.Active) > 0 {
		return nil
	}
	for policy == batchv1.ReplaceConcurrent && len(r.status.Active) > 0 {
		job, _ := r.activeJob(r.status.Active[0])
		if err := r.deleteJob(job); err != nil {
			return err
		}
		r.status.Active = r.status.Active[1:]
	}
	return unlessNamespaceEnds(r.start(due))
}

// start also takes up the Job of an earlier sync whose status was refused.
func (r *cronRun) start(due time.Time) error {
	wanted := r.newJob(due)
	k := keyOf(r.kinds.job, wanted)
	job, err := create(r.Actor, k.resource, wanted)
	if apierrors.IsAlreadyExists(err) {
		if job, _ = get[*batchv1.Job](r.cache, k); job == nil || !metav1.IsControlledBy(job, r.cronJob) {
			return nil
		}
	} else if err != nil {
		return err
	}
	r.started[r.cronJob.UID]++
	r.status.LastScheduleTime = &metav1.Time{Time: due}
	r.status.Active = append(r.status.Active, corev1.ObjectReference{
		APIVersion: batchv1.SchemeGroupVersion.String(), Kind: "Job", Namespace: job.Namespace, Name: job.Name, UID: job.UID, ResourceVersion: job.ResourceVersion,
	})
	r.dueRun() // sets the timer of the next
	return nil
}

func (r *cronRun) newJob(due time.Time) *batchv1.Job {
	template := r.cronJob.Spec.JobTemplate.DeepCopy()
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       r.cronJob.Namespace,
			Name:            fmt.Sprintf("%s-%d", r.cronJob.Name, due.Unix()/60),
			Labels:          template.Labels,
			Annotations:     withEntry(template.Annotations, batchv1.CronJobScheduledTimestampAnnotation, due.Format(time.RFC3339)),
			OwnerReferences: []metav1.OwnerReference{owner{r.resource, r.cronJob}.reference()},
		},
		Spec: template.Spec,
	}
}

func (r *cronRun) publish() (err error) {
	if !equality.Semantic.DeepEqual(r.status, &r.cronJob.Status) {
		_, err = replaceStatus(r.Actor, r.resource, r.cronJob, func(j *batchv1.CronJob) { j.Status = *r.status })
	}
	return err
}
