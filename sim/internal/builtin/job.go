package builtin

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// jobBatch is how long the real controller gathers the changes to a Job's Pods.
const jobBatch = time.Second

// jobs runs each Job's Pods and counts how they end. A finalizer holds a Pod until it is counted.
type jobs struct {
	*Actor
	records map[types.UID]*jobRecord
}

func newJobs(a *Actor) controller { return jobs{a, map[types.UID]*jobRecord{}} }

func (c jobs) observe(change *apiserver.Change) {
	switch obj := change.New.(type) {
	case *batchv1.Job:
		c.enqueueChanged(change)
		if change.Type == watch.Deleted || isFinished(obj) {
			delete(c.records, obj.UID)
			for _, pod := range list[*corev1.Pod](c.cache, ownedBy(obj.UID)) {
				c.enqueueIfAbandoned(pod)
			}
		}
	case *corev1.Pod:
		for _, e := range c.cache.concernedOwners(change, c.kinds.job) {
			c.enqueueAfter(e.key, jobBatch)
		}
		if change.Type != watch.Deleted {
			c.enqueueIfAbandoned(obj)
		}
	}
}

func (c jobs) enqueueIfAbandoned(pod *corev1.Pod) {
	if c.isAbandoned(pod) {
		c.enqueue(keyOf(c.kinds.pod, pod))
	}
}

// isAbandoned says whether a Pod is held for a Job that will not count it.
func (c jobs) isAbandoned(pod *corev1.Pod) bool {
	if !isTracked(pod) {
		return false
	}
	e := c.cache.controllerOf(pod, c.kinds.job)
	return e == nil || isFinished(e.obj.(*batchv1.Job)) && isOurs(e.obj.(*batchv1.Job))
}

func isTracked(pod *corev1.Pod) bool { return hasFinalizer(pod, batchv1.JobTrackingFinalizer) }

func isOurs(job *batchv1.Job) bool {
	return ptr.Deref(job.Spec.ManagedBy, batchv1.JobControllerName) == batchv1.JobControllerName
}

// jobCondition returns the first condition of one of the types that is true, or nil.
func jobCondition(status *batchv1.JobStatus, types ...batchv1.JobConditionType) *batchv1.JobCondition {
	for i, condition := range status.Conditions {
		if condition.Status == corev1.ConditionTrue && slices.Contains(types, condition.Type) {
			return &status.Conditions[i]
		}
	}
	return nil
}

func isFinished(job *batchv1.Job) bool {
	return jobCondition(&job.Status, batchv1.JobComplete, batchv1.JobFailed) != nil
}

func (c jobs) sync(k key) error {
	if pod, ok := get[*corev1.Pod](c.cache, k); ok && c.isAbandoned(pod) {
		_, err := removeFinalizer(c.Actor, k.resource, pod, batchv1.JobTrackingFinalizer)
		return err
	}
	job, ok := get[*batchv1.Job](c.cache, k)
	if !ok || !isOurs(job) || isFinished(job) {
		return nil
	}
	pods, err := claim[*corev1.Pod](c.Actor, owner{k.resource, job}, c.kinds.pod, nil)
	if err != nil {
		return err
	}
	if c.records[job.UID] == nil {
		c.records[job.UID] = newJobRecord()
	}
	run := &jobRun{Actor: c.Actor, key: k, job: job, status: job.Status.DeepCopy(), record: c.records[job.UID], pods: pods}
	return run.advance()
}

// A jobRun is one sync of a Job.
type jobRun struct {
	*Actor
	key    key
	job    *batchv1.Job
	status *batchv1.JobStatus // as it is to be written
	record *jobRecord
	pods   []*corev1.Pod

	active      []*corev1.Pod
	terminating int32
	// ended are the Pods that are counted in this sync, and so lose their finalizer.
	ended []*corev1.Pod
	// done and lost are the indexes that have succeeded, and that have failed for good.
	done, lost indexes
}

func (r *jobRun) advance() error {
	r.active = filter(r.pods, isActive)
	r.terminating = count(r.pods, func(pod *corev1.Pod) bool { return isTerminating(pod) && !hasEnded(pod) })
	if !r.isSuspended() && r.status.StartTime == nil {
		r.status.StartTime = ptr.To(now())
	}
	r.countEnded()
	waited := r.verdict() == nil && r.terminating > 0
	r.judge()
	var err error
	switch {
	case r.verdict() != nil:
		err = r.abort()
	case !isTerminating(r.job):
		err = r.staff()
		r.judge() // It may have dismissed its last Pods.
	}
	r.noteSuspension()
	if waited && r.verdict() != nil {
		// A Job with a verdict releases its terminating Pods. One that is just stopping is counted first, in any order of moves.
		r.enqueueAfter(r.key, jobBatch)
	}
	r.status.Active, r.status.Ready, r.status.Terminating = int32(len(r.active)), ptr.To(count(r.active, kinds.IsPodReady)), ptr.To(r.terminating)
	return cmp.Or(r.settleCounts(), err)
}

func (r *jobRun) isSuspended() bool { return ptr.Deref(r.job.Spec.Suspend, false) }

// noteSuspension comes after the verdict, so a Job that is resumed past the deadline of its first start fails.
func (r *jobRun) noteSuspension() {
	wasSuspended := jobCondition(r.status, batchv1.JobSuspended) != nil
	switch {
	case r.verdict() != nil || isTerminating(r.job) || r.isSuspended() == wasSuspended:
	case wasSuspended:
		r.status.StartTime = ptr.To(now())
		r.setCondition(batchv1.JobSuspended, corev1.ConditionFalse, "JobResumed", "Job resumed")
	default:
		r.setCondition(batchv1.JobSuspended, corev1.ConditionTrue, "JobSuspended", "Job suspended")
	}
}

func (r *jobRun) setCondition(t batchv1.JobConditionType, status corev1.ConditionStatus, reason, message string) {
	condition := batchv1.JobCondition{Type: t, Status: status, Reason: reason, Message: message, LastProbeTime: now(), LastTransitionTime: now()}
	if i := slices.IndexFunc(r.status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == t }); i >= 0 {
		r.status.Conditions[i] = condition
	} else {
		r.status.Conditions = append(r.status.Conditions, condition)
	}
}

func (r *jobRun) publish() (err error) {
	if !equality.Semantic.DeepEqual(r.status, &r.job.Status) {
		r.job, err = replaceStatus(r.Actor, r.key.resource, r.job, func(job *batchv1.Job) { job.Status = *r.status.DeepCopy() })
	}
	return err
}

// finish turns the verdict into the terminal condition, once no Pod is left running or uncounted.
func (r *jobRun) finish() {
	verdict := r.verdict()
	switch {
	case verdict == nil || len(r.active) > 0 || r.terminating > 0:
	case verdict.Type == batchv1.JobFailureTarget:
		r.setCondition(batchv1.JobFailed, corev1.ConditionTrue, verdict.Reason, verdict.Message)
	default:
		r.status.CompletionTime = ptr.To(now())
		r.setCondition(batchv1.JobComplete, corev1.ConditionTrue, verdict.Reason, verdict.Message)
	}
}
