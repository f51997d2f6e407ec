package builtin

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

const (
	firstJobBackoff = 10 * time.Second
	lastJobBackoff  = 10 * time.Minute
)

// abort deletes the active Pods of a Job that has its verdict. Those of a failed Job count as failed.
func (r *jobRun) abort() error {
	if r.verdict().Type == batchv1.JobSuccessCriteriaMet {
		return r.dismiss(slices.Clone(r.active))
	}
	for len(r.active) > 0 {
		if err := r.deletePod(r.active[0]); err != nil {
			return err
		}
		r.active, r.terminating = r.active[1:], r.terminating+1
	}
	return nil
}

// dismiss deletes Pods without counting them.
func (r *jobRun) dismiss(pods []*corev1.Pod) error {
	gone := map[*corev1.Pod]bool{}
	defer func() { r.active = slices.DeleteFunc(r.active, func(pod *corev1.Pod) bool { return gone[pod] }) }()
	for _, pod := range pods {
		if _, err := removeFinalizer(r.Actor, r.kinds.pod, pod, batchv1.JobTrackingFinalizer); err != nil {
			return err
		}
		if err := r.deletePod(pod); err != nil {
			return err
		}
		gone[pod] = true
		r.terminating++
	}
	return nil
}

// staff brings the number of active Pods to what the Job wants now.
func (r *jobRun) staff() error {
	if surplus := r.surplus(); len(surplus) > 0 {
		return r.dismiss(surplus)
	}
	missing := r.wanted() - len(r.active)
	if r.awaitsEnd() {
		missing -= int(r.terminating)
	}
	if missing <= 0 || r.job.Spec.BackoffLimitPerIndex == nil && !r.hasBackedOff(r.record.overall) {
		return nil
	}
	for _, pod := range r.newPods(min(missing, burst)) {
		stored, err := create(r.Actor, r.kinds.pod, pod)
		if err != nil {
			return unlessNamespaceEnds(err)
		}
		r.active = append(r.active, stored)
	}
	return nil
}

func (r *jobRun) wanted() int {
	spec := &r.job.Spec
	switch {
	case r.isSuspended():
		return 0
	case spec.Completions != nil:
		return int(max(0, min(*spec.Parallelism, *spec.Completions-r.succeeded())))
	case r.succeeded() > 0:
		return len(r.active) // the work queue is empty: let the others finish
	}
	return int(*spec.Parallelism)
}

// surplus returns the active Pods whose index is invalid or taken, and those beyond what is wanted.
func (r *jobRun) surplus() []*corev1.Pod {
	sortByExpendability(r.active)
	var surplus []*corev1.Pod
	kept, taken := 0, indexes{}
	wanted := r.wanted()
	for _, pod := range slices.Backward(r.active) {
		index, ok := r.indexOf(pod)
		if kept == wanted || r.isIndexed() && (!ok || taken[index]) {
			surplus = append(surplus, pod)
		} else {
			kept, taken[index] = kept+1, true
		}
	}
	return surplus
}

// hasBackedOff says whether a replacement is due. A Job whose backoff has reached the cap may fail
// for ever, so it no longer keeps the cluster busy.
func (r *jobRun) hasBackedOff(s streak) bool {
	failures := s.counted + s.ignored
	if failures == 0 {
		return true
	}
	delay := min(firstJobBackoff<<min(failures-1, 10), lastJobBackoff)
	if time.Since(s.last) >= delay {
		return true
	}
	r.set.timers.set(wakeup{r.Actor, r.key}, s.last.Add(delay), delay < lastJobBackoff)
	return false
}

func (r *jobRun) newPods(n int) []*corev1.Pod {
	if r.isIndexed() {
		return r.newIndexedPods(n)
	}
	pods := make([]*corev1.Pod, n)
	for i := range pods {
		pods[i] = r.newPod()
	}
	return pods
}

func (r *jobRun) newPod() *corev1.Pod {
	pod := podFrom(owner{r.key.resource, r.job}, &r.job.Spec.Template)
	if !isTracked(pod) {
		pod.Finalizers = append(pod.Finalizers, batchv1.JobTrackingFinalizer)
	}
	return pod
}
