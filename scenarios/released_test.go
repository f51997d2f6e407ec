package scenarios_test

import (
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/reports"
)

// The files under testdata/released were written by commit 484e9c8, or ran with it. Users
// hold files like them, so they are never written again.
var _ = Describe("What a release has stored", func() {
	const released = "testdata/released"
	sameAs := func(f reports.Finding) OmegaMatcher {
		return And(HaveField("Check", f.Check), HaveField("Message", f.Message))
	}

	It("is a report that opens whole, with replay files that give its findings", func() {
		stored := readReport(filepath.Join(released, "report"))
		Expect(stored.Findings).To(HaveLen(2))
		for _, scenario := range stored.Scenarios {
			Expect(scenario.Findings).NotTo(ContainElement(Or(HaveField("Story", BeEmpty()), HaveField("Timeline", BeEmpty()), HaveField("Replay", BeNil()))))
		}
		for _, f := range stored.Findings {
			again := GinkgoT().TempDir()
			run(released, `"$RUN" report/replays/`+filepath.Base(f.ReplayFile)+" --report "+again, 1)
			Expect(readReport(again).Findings).To(ConsistOf(sameAs(f)))
		}
	})

	It("is a scenario file that gives the same findings", func() {
		stored, again := readReport(filepath.Join(released, "report")).Findings, GinkgoT().TempDir()
		run(released, `"$RUN" scenarios.yaml --jobs 1 --report `+again, 1)
		Expect(readReport(again).Findings).To(ConsistOf(sameAs(stored[0]), sameAs(stored[1])))
	})
})
