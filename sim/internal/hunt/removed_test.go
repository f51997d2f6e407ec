package hunt_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1beta1 "k8s.io/api/batch/v1beta1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/sim"
)

// reading returns an operator that reads an object of another kind for each App.
func reading(object client.Object) sim.Operator {
	return sim.Manager("apps", func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(app(nil)).Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
			return ctrl.Result{}, mgr.GetClient().Get(ctx, req.NamespacedName, object)
		}))
	})
}

var _ = It("A hunt finds the use of a version that Kubernetes has removed, and asks for no CRD", func() {
	config := plain.config(5)
	config.Operators = []sim.Operator{reading(&batchv1beta1.CronJob{})}
	Expect(hunt(config, shop).Findings).To(ConsistOf(about("error-loop", `no matches for kind "CronJob" in version "batch/v1beta1"`)))
})
