package sim_test

import (
	"context"
	"runtime"
	"slices"
	"weak"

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

var _ = It("A run lets go of the memory of processes that have ended", func() {
	var memories log[weak.Pointer[[1 << 20]byte]]
	config := calmly(sim.Manager("widgets", func(mgr ctrl.Manager) error {
		memory := new([1 << 20]byte)
		memories.add(weak.Make(memory))
		return widgetFunc(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			memory[0]++
			return mirror(ctx, c, w)
		}).setup(mgr, ownsConfigMaps)
	}))
	held := 0
	count := sim.Do("count what is held", func(context.Context, client.Client) error {
		runtime.GC()
		runtime.GC() // The first only moves what a sync.Pool holds to its second rank.
		held = max(held, len(slices.DeleteFunc(memories.all(), func(p weak.Pointer[[1 << 20]byte]) bool { return p.Value() == nil })))
		return nil
	})
	restarts := slices.Repeat([]sim.Step{sim.Restart("widgets"), sim.Settle()}, 10)
	passes(config, sim.Apply(widget("w", "a")), sim.Group(restarts...), count)
	Expect(held).To(Equal(1))
})
