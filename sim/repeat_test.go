package sim_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/internal/kept"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

var _ = It("Repeating a finding's seed tells the same story, and does not shrink it again", func() {
	GinkgoT().Setenv(kept.Variable, GinkgoT().TempDir())
	find := func(seed uint64, budget int) (found reports.Finding, runs int) {
		config := configOf(widgets(givesUp))
		config.Seed, config.Runs, config.FailFast, config.BeforeRun = seed, budget, true, func() { runs++ }
		report := explore(config, sim.Apply(widget("u", "a")), sim.Apply(widget("v", "a")), sim.Apply(widget("w", "a")))
		Expect(report.Findings).To(HaveLen(1))
		return report.Findings[0], runs
	}
	first, _ := find(1, 100)
	again, quick := find(first.Seed, 1)
	GinkgoT().Setenv(kept.Variable, GinkgoT().TempDir())
	elsewhere, slow := find(first.Seed, 1)
	Expect([]reports.Finding{again, elsewhere}).To(HaveEach(And(HaveField("Story", first.Story), HaveField("Replay", first.Replay))))
	Expect(slow - quick).To(BeNumerically(">", 5))
})

var _ = It("Repeating a hunt tells the same story, and does not shrink it again", func() {
	GinkgoT().Setenv(kept.Variable, GinkgoT().TempDir())
	hunt := func() (found reports.Finding, runs int) {
		config := configOf(widgets(givesUp))
		config.Runs, config.FailFast, config.BeforeRun = 200, true, func() { runs++ }
		report, err := sim.Hunt(context.Background(), config, widget("u", "a"), widget("v", "a"))
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Findings).NotTo(BeEmpty())
		return report.Findings[0], runs
	}
	first, slow := hunt()
	again, quick := hunt()
	Expect(again).To(And(HaveField("Story", first.Story), HaveField("Replay", first.Replay)))
	Expect(quick).To(BeNumerically("<", slow))
})
