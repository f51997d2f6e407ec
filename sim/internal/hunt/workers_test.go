package hunt_test

import (
	"context"
	"os"
	"testing"

	. "github.com/onsi/gomega"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/internal/jobs"
	"github.com/reconsim/reconsim/internal/shards"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

func TestWorkersGiveTheHuntOfOneProcess(t *testing.T) {
	g := NewWithT(t)
	huntWith := func(workers int) *reports.Report {
		config := mergesSelector.config(400)
		config.Faults, config.FailFast, config.Jobs = sim.AllFaults().Without("tamper"), false, workers
		config.BeforeRun = func() {
			if workers > 1 && !jobs.IsWorker() {
				t.Error("a run was made outside the workers")
			}
		}
		if workers == 1 && jobs.IsWorker() {
			config.Runs = 1
		}
		report, err := sim.Hunt(t.Context(), config, shop)
		g.Expect(err).NotTo(HaveOccurred())
		return report
	}
	alone, shared := huntWith(1), huntWith(3)
	g.Expect(alone.Findings).NotTo(BeEmpty())
	g.Expect(alone.Explored.Faults).To(ContainElement(And(HaveField("Name", "slow"), HaveField("Fired", Not(BeZero())))), "it should come to its mixes")
	g.Expect(shared.String()).To(Equal(alone.String()))
}

func TestAHuntPaysOnceForAProofThatSeveralWorkersNeed(t *testing.T) {
	huntWith := func(workers int) *reports.Report {
		config := notesWithChild.config(200)
		config.Faults, config.FailFast, config.Jobs = sim.NoFaults().With("crash", "api-error", "lost-reply"), false, workers
		report, err := sim.Hunt(t.Context(), config, shop)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		return report
	}
	shared, alone := huntWith(3), huntWith(1)
	g := NewWithT(t)
	g.Expect(alone.Findings).To(ContainElement(And(HaveField("Check", "divergence"), HaveField("Count", BeNumerically(">", 2)))))
	g.Expect(shared.String()).To(Equal(alone.String()))
}

func TestAHuntGoesOnAfterARunKillsItsWorker(t *testing.T) {
	config := plain.config(40)
	config.FailFast, config.Jobs = false, 2
	config.Operators = []sim.Operator{sim.Manager("apps", func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(app(nil)).Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
			if a := app(nil); mgr.GetClient().Get(ctx, req.NamespacedName, a) == nil && a.GetGeneration() > 1 {
				os.Exit(7)
			}
			return ctrl.Result{}, nil
		}))
	})}
	NewWithT(t).Expect(sim.Hunt(t.Context(), config, shop)).To(And(HaveField("Runs", 40), HaveField("Findings", ConsistOf(
		And(about("panic", "exit status 7"), HaveField("Repeatable", true), HaveField("Replay.Steps", HaveLen(2))),
	))))
}

func TestShardsShareTheSweeps(t *testing.T) {
	g := NewWithT(t)
	fieldsOf := func(r *reports.Report) reports.Coverage { return r.Explored.Covered[1] }
	var parts []*reports.Report
	for i := range 2 {
		shard, config := &reports.Shard{Index: i + 1, Count: 2, Seed: 1, Runs: 160}, mergesSelector.config(80)
		config.Seed, config.FailFast = uint64(1+80*i), false
		part, err := sim.Hunt(shards.With(t.Context(), shard), config, shop)
		g.Expect(err).NotTo(HaveOccurred())
		part.Shard, parts = shard, append(parts, part)
	}
	g.Expect(reports.Merge(parts...)).To(And(
		HaveField("Findings", ContainElement(HaveField("Check", "history"))), WithTransform(fieldsOf, Equal(reports.Coverage{Name: "fields", Tried: 3, Total: 3})),
	))
}
