package hunt_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/internal/budget"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

var _ = Describe("A hunt whose time ends while it examines a failure", func() {
	// huntUntil calls end before the last runs that the first finding takes.
	huntUntil := func(begin func() (ctx context.Context, end func())) *reports.Report {
		config, runs := mergesSelector.config(60), 0
		config.BeforeRun = func() { runs++ }
		Expect(hunt(config, shop).Findings).To(ConsistOf(HaveField("Cause.Kind", "not-updated")))

		ctx, end := begin()
		config.FailFast, config.BeforeRun = false, func() {
			if runs--; runs == 1 {
				end()
			}
		}
		report, err := sim.Hunt(ctx, config, shop)
		Expect(err).NotTo(HaveOccurred())
		return report
	}

	It("gives the cause, and begins nothing more", func() {
		report := huntUntil(func() (context.Context, func()) {
			ctx, cancel := budget.WithTime(context.Background(), 3*time.Second)
			DeferCleanup(cancel)
			beginning, cancel := budget.ForBeginning(ctx)
			DeferCleanup(cancel)
			up := beginning.Done() // It is made at the first call, which must be outside a run.
			return ctx, func() { <-up }
		})
		Expect(report.Findings).To(ConsistOf(HaveField("Cause.Kind", "not-updated")))
		Expect(report.Runs).To(BeNumerically("<", 60))
		Expect(report.Unfinished).To(BeEmpty())
	})

	It("says that the cause is missing, if it may not go on", func() {
		report := huntUntil(func() (context.Context, func()) { return context.WithCancel(context.Background()) })
		Expect(report.Findings).To(ConsistOf(HaveField("Cause", BeNil())))
		Expect(report.Notes).To(ContainElement(ContainSubstring("lack its cause")))
	})
})

var _ = It("A hunt whose time ends during the install asks for more", func() {
	ctx, cancel := budget.WithTime(context.Background(), 0)
	DeferCleanup(cancel)
	report, err := sim.Hunt(ctx, plain.config(60), shop)
	Expect(err).NotTo(HaveOccurred())
	Expect(report.Unfinished).To(ConsistOf(about("interrupted", "the time was up before the hunt had got past the samples as they are")))
})
