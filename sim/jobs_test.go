package sim_test

import (
	"context"
	"os"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"github.com/reconsim/reconsim/internal/jobs"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

func TestWorkersGiveTheReportOfOneProcess(t *testing.T) {
	g := NewWithT(t)
	exploreWith := func(workers int) *reports.Report {
		config := configOf(widgets(givesUp))
		config.Runs, config.Jobs = 16, workers
		config.BeforeRun = func() {
			if workers > 1 && !jobs.IsWorker() {
				t.Error("a run was made outside the workers")
			}
		}
		report, err := sim.Explore(t.Context(), config, sim.Apply(widget("w", "a")))
		g.Expect(err).NotTo(HaveOccurred())
		return report
	}
	alone, shared := exploreWith(1), exploreWith(2)
	g.Expect(alone.Findings).NotTo(BeEmpty())
	g.Expect(shared.String()).To(Equal(alone.String()))
}

func TestAWorkerThatDiesIsAFinding(t *testing.T) {
	config := configOf(sim.Process("exits", func(context.Context, *rest.Config) error {
		os.Exit(7)
		return nil
	}))
	config.Jobs = 2
	report, err := sim.Explore(t.Context(), config, sim.Settle())
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(report.Findings).To(ConsistOf(HaveField("Message", ContainSubstring("exit status 7"))))
}
