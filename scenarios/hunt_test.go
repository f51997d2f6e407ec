package scenarios_test

import (
	"context"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/scenarios/internal/plan"
)

var _ = Describe("The verb hunt", func() {
	load := func(steps ...string) ([]*plan.Plan, error) {
		text := scenario(append([]string{"operators: [webapp]", "crds: [$CRDS]", "steps:"}, steps...)...)
		return plan.Load(registered(), filepath.Join(folder("s.yaml", text), "s.yaml"))
	}

	It("makes its own workloads from the samples", func() {
		plans, err := load("- hunt: {file: $EXAMPLES/manifests/webapp.yaml}")
		Expect(err).NotTo(HaveOccurred())
		config := plans[0].Config
		config.Seed, config.Runs = 1, 8
		report, err := plans[0].Explore(context.Background(), config)
		Expect(err).NotTo(HaveOccurred())
		expectPass(report)
		Expect(report.Explored.Covered).To(ContainElement(And(HaveField("Name", "fields"), HaveField("Total", 4))))
	})

	It("holds a sample to the rules of an apply, and says each thing once", func() {
		const sample = "- hunt: {resource: {apiVersion: example.com/v1, kind: WebApp, "
		Expect(load(sample + "metadata: {name: a}, spec: {replica: 1}}}")).Error().To(MatchError(MatchRegexp(`s\.yaml:7: WebApp a: .*did you mean "replicas"`)))
		Expect(load(sample + "metadata: {name: a, uid: u, ownerReferences: [{apiVersion: v1, kind: Pod, name: p, uid: v}]}}}")).
			To(ConsistOf(HaveField("Notes", ConsistOf(ContainSubstring("without its owner Pod p")))))
	})

	It("goes with no other verb", func() {
		_, err := load("- hunt: {file: $EXAMPLES/manifests/webapp.yaml}", "- settle: {}")
		Expect(err).To(MatchError(MatchRegexp(`s\.yaml:8.*a hunt makes its own steps`)))
	})
})
