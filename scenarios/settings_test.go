package scenarios_test

import (
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/scenarios/internal/plan"
	"github.com/reconsim/reconsim/sim"
)

var _ = Describe("reconsim.yaml", func() {
	// under loads a scenario as the program of a real main does.
	under := func(settings string) (*plan.Plan, error) {
		dir := folder("reconsim.yaml", "version: 1\n"+settings, "s.yaml", steps(applyWeb))
		read, err := format.ReadSettings(filepath.Join(dir, "reconsim.yaml"))
		Expect(err).NotTo(HaveOccurred())
		plan.RealMain = &plan.Main{}
		DeferCleanup(func() { plan.RealMain = nil })
		config, err := plan.RealMain.Configure(sim.Config{}, read)
		if err != nil {
			return nil, err
		}
		plans, err := plan.Load(config, filepath.Join(dir, "s.yaml"))
		Expect(err).NotTo(HaveOccurred())
		return plans[0], nil
	}
	warning := func(words string) any { return HaveField("Message", ContainSubstring(words)) }

	It("gets a warning for each selector that matched nothing", func() {
		p, err := under(`invariants: [{each: {kind: Deployment, name: wbe}, cel: "false"}, {each: {kind: Deployment}, cel: "true"}]
pods: [{image: ngnix, outcome: crash}]
fakes:
- {host: a.example.com, answers: [{}]}
- {host: b.example.com, answers: [{}]}`)
		Expect(err).NotTo(HaveOccurred())
		plan.RealMain.Called(0)
		Expect(conclude(p).Warnings).To(ConsistOf(
			warning("reconsim.yaml:2:28: each picked no Deployment"), warning(`(image "ngnix") decided no Pod`), warning("reconsim.yaml:6:3: the operator did not call this fake")))
	})

	It("is held against the schemas", func() {
		Expect(under(`invariants: [{each: {kind: Pod}, cel: "!has(self.spec.node)"}]`)).Error().To(MatchError(MatchRegexp(`reconsim\.yaml:2:\d+: Pod.spec: unknown field "node"`)))
	})

	It("is named for a mistake in one of its rules", func() {
		Expect(under(`pods: [{name: "[", outcome: crash}]`)).Error().To(MatchError(ContainSubstring(`reconsim.yaml:2:8: the pattern "[" is malformed`)))
	})

	It("is part of each scenario's digest", func() {
		digest := func(settings string) (string, error) {
			p, err := under(settings)
			Expect(err).NotTo(HaveOccurred())
			return p.Digest()
		}
		first, _ := digest("quiet: 1m")
		Expect(digest("quiet: 1m # again")).To(Equal(first))
		Expect(digest("quiet: 2m")).NotTo(Equal(first))
	})
})
