package bugs

import (
	"context"
	"fmt"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// RecreatedChildren does not look at the deletion timestamp. Under foreground
// deletion the Widget stays visible while the garbage collector removes its Jobs,
// so the controller replaces each Job as it goes. The fix leaves such a Widget alone.
//
// From JobSet, https://github.com/kubernetes-sigs/jobset/issues/561.
func RecreatedChildren(mgr ctrl.Manager, variant Variant) error {
	return ctrl.NewControllerManagedBy(mgr).For(&apis.Widget{}).Owns(&batchv1.Job{}).
		Complete(eachWidget(mgr, func(ctx context.Context, w *apis.Widget) error {
			if variant == Fixed && w.DeletionTimestamp != nil {
				return nil
			}
			for index := range w.Spec.Replicas {
				if err := createIfMissing(ctx, mgr.GetClient(), newJob(w, index)); err != nil {
					return err
				}
			}
			return nil
		}))
}

func newJob(w *apis.Widget, index int32) *batchv1.Job {
	job := &batchv1.Job{ObjectMeta: childMeta(w, fmt.Sprintf("%s-%d", w.Name, index)), Spec: batchv1.JobSpec{Template: podTemplate(w)}}
	job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	return job
}
