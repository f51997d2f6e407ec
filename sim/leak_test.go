package sim_test

import (
	"context"
	"runtime"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/sim"
)

var _ = DescribeTable("A campaign leaves no goroutines of a manager that records events",
	func(elected bool) {
		recording := sim.Manager("widgets", func(mgr ctrl.Manager) error {
			old, recorder := mgr.GetEventRecorderFor("old"), mgr.GetEventRecorder("new")
			return widgetFunc(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
				old.Event(w, corev1.EventTypeNormal, "Seen", "seen")
				recorder.Eventf(w, nil, corev1.EventTypeNormal, "Seen", "Look", "seen")
				return mirror(ctx, c, w)
			}).setup(mgr, ownsConfigMaps)
		}, func(options *ctrl.Options) { options.LeaderElection, options.LeaderElectionID = elected, "widgets" })
		config := configOf(recording)
		config.Runs = 20
		before := runtime.NumGoroutine()
		passes(config, mirrorSteps()...)
		Expect(runtime.NumGoroutine() - before).To(BeNumerically("<", 5))
	},
	Entry("alone", false),
	Entry("as the elected leader", true),
)
