package builtin

import (
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// jobExpiry deletes finished Jobs after their ttlSecondsAfterFinished.
type jobExpiry struct{ *Actor }

func newJobExpiry(a *Actor) controller { return jobExpiry{a} }

func (c jobExpiry) observe(change *apiserver.Change) {
	if job, ok := change.New.(*batchv1.Job); ok && job.Spec.TTLSecondsAfterFinished != nil && isFinished(job) {
		c.enqueueChanged(change)
	}
}

func (c jobExpiry) sync(k key) error {
	job, ok := get[*batchv1.Job](c.cache, k)
	if !ok || job.Spec.TTLSecondsAfterFinished == nil || isTerminating(job) {
		return nil
	}
	end := jobCondition(&job.Status, batchv1.JobComplete, batchv1.JobFailed)
	if end == nil || !c.elapsed(k, end.LastTransitionTime.Time, seconds(*job.Spec.TTLSecondsAfterFinished)) {
		return nil
	}
	return c.delete(k.resource, job, propagation(metav1.DeletePropagationForeground))
}
