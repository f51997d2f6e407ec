package builtin

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
)

// A jobRecord is what the controller remembers of a Job's failures, since failed Pods may be deleted.
type jobRecord struct {
	seen    sets.Set[types.UID]
	overall streak
	byIndex map[int]streak
}

// A streak is the failures since the last success.
type streak struct {
	counted, ignored int32
	last             time.Time
}

func newJobRecord() *jobRecord {
	return &jobRecord{seen: sets.New[types.UID](), byIndex: map[int]streak{}}
}

func (s streak) extended(ignored bool) streak {
	if s.last = time.Now(); ignored {
		s.ignored++
	} else {
		s.counted++
	}
	return s
}

// hasFailed counts a deleted Pod as failed at once, unless the Job waits for its Pods to end.
func (r *jobRun) hasFailed(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodFailed || isTerminating(pod) && !hasEnded(pod) && !r.awaitsEnd()
}

func (r *jobRun) awaitsEnd() bool {
	return r.job.Spec.PodFailurePolicy != nil || ptr.Deref(r.job.Spec.PodReplacementPolicy, "") == batchv1.Failed
}

// countEnded lists in the status the Pods that have ended since the last sync.
func (r *jobRun) countEnded() {
	if r.status.UncountedTerminatedPods == nil {
		r.status.UncountedTerminatedPods = &batchv1.UncountedTerminatedPods{}
	}
	r.done, r.lost = r.parseIndexes(r.status.CompletedIndexes), r.parseIndexes(ptr.Deref(r.status.FailedIndexes, ""))
	verdict := r.verdict()
	for _, pod := range filter(r.pods, isTracked) {
		switch aborted := verdict != nil && isTerminating(pod); {
		case pod.Status.Phase == corev1.PodSucceeded:
			r.countSuccess(pod)
		case verdict == nil && isTerminating(r.job) && isTerminating(pod):
			// The real controller mostly releases a deleted Job's Pods before the collector deletes them.
			r.ended = append(r.ended, pod)
		case r.hasFailed(pod) || aborted && verdict.Type == batchv1.JobFailureTarget:
			r.countFailure(pod)
		case aborted || isTerminating(r.job):
			r.ended = append(r.ended, pod)
		}
	}
	if r.isIndexed() {
		r.status.Succeeded, r.status.CompletedIndexes = int32(len(r.done)), r.done.String()
	}
	if r.job.Spec.BackoffLimitPerIndex != nil {
		r.status.FailedIndexes = ptr.To(r.lost.String())
	}
}

func (r *jobRun) countSuccess(pod *corev1.Pod) {
	r.ended, r.record.overall = append(r.ended, pod), streak{}
	uncounted := r.status.UncountedTerminatedPods
	if index, ok := r.indexOf(pod); ok && !r.lost[index] {
		r.done[index] = true
	} else if !r.isIndexed() && !slices.Contains(uncounted.Succeeded, pod.UID) && !slices.Contains(uncounted.Failed, pod.UID) {
		uncounted.Succeeded = append(uncounted.Succeeded, pod.UID)
	}
}

func (r *jobRun) countFailure(pod *corev1.Pod) {
	r.ended = append(r.ended, pod)
	index, indexed := r.indexOf(pod)
	if r.isIndexed() && !indexed {
		return
	}
	action, _ := matchFailurePolicy(r.job.Spec.PodFailurePolicy, pod)
	ignored := action == batchv1.PodFailurePolicyActionIgnore
	if !r.record.seen.Has(pod.UID) {
		r.record.seen.Insert(pod.UID)
		r.record.overall, r.record.byIndex[index] = r.record.overall.extended(ignored), r.record.byIndex[index].extended(ignored)
	}
	if uncounted := r.status.UncountedTerminatedPods; !ignored && !slices.Contains(uncounted.Failed, pod.UID) {
		uncounted.Failed = append(uncounted.Failed, pod.UID)
	}
	if limit := r.job.Spec.BackoffLimitPerIndex; limit != nil && !r.done[index] &&
		(action == batchv1.PodFailurePolicyActionFailIndex || r.record.byIndex[index].counted > *limit) {
		r.lost[index] = true
	}
}

func (r *jobRun) succeeded() int32 {
	return r.status.Succeeded + int32(len(r.status.UncountedTerminatedPods.Succeeded))
}

func (r *jobRun) failed() int32 {
	return r.status.Failed + int32(len(r.status.UncountedTerminatedPods.Failed))
}

// settleCounts stores which Pods have ended, releases them, and only then adds them to the totals,
// so that a refused write neither loses a Pod nor counts it twice.
func (r *jobRun) settleCounts() error {
	if len(r.ended) > 0 {
		if err := r.publish(); err != nil {
			return err
		}
	}
	for _, pod := range r.ended {
		if _, err := removeFinalizer(r.Actor, r.kinds.pod, pod, batchv1.JobTrackingFinalizer); err != nil {
			return err
		}
	}
	r.status.Succeeded, r.status.Failed = r.succeeded(), r.failed()
	r.status.UncountedTerminatedPods = &batchv1.UncountedTerminatedPods{}
	r.finish()
	return r.publish()
}
