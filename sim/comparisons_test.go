package sim_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

var _ = Describe("An edit", func() {
	questionsAfter := func(patch, check string, f widgetFunc) []reports.Finding {
		config := calmly(widgets(f))
		config.EnableChecks = []string{check}
		return explore(config, sim.Apply(widget("w", "a")), sim.Settle(), sim.Patch(widget("w", "a"), patch), sim.Settle()).Questions
	}

	It("to zero is like a fresh install in which the operator's own update dropped the zero", func() {
		Expect(questionsAfter(`{"spec": {"minReadySeconds": 0}}`, "history", func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			if controllerutil.AddFinalizer(w, "example.com/keep") {
				return ctrl.Result{}, c.Update(ctx, w)
			}
			return ctrl.Result{}, nil
		})).To(BeEmpty())
	})

	DescribeTable("has an effect if it changes how often the operator polls", func(period func(*apis.Widget) time.Duration, questions int) {
		Expect(questionsAfter(`{"spec": {"minReadySeconds": 1}}`, "no-effect", func(_ context.Context, _ client.Client, w *apis.Widget) (ctrl.Result, error) {
			return ctrl.Result{RequeueAfter: period(w)}, nil
		})).To(HaveLen(questions))
	},
		Entry("by the field", func(w *apis.Widget) time.Duration { return time.Duration(60+w.Spec.MinReadySeconds) * time.Second }, 0),
		Entry("but not at a fixed pace", func(*apis.Widget) time.Duration { return time.Minute }, 1),
		Entry("nor by jitter", func(*apis.Widget) time.Duration { return wait.Jitter(time.Minute, 0.1) }, 1),
	)
})
