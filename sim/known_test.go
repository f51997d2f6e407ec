package sim_test

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

func TestGeneratedWorkloadsGoOnPastKnownFindings(t *testing.T) {
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "known.json")
	// Both fail in the first step, so that only their IDs tell them apart.
	old, fresh := []sim.Step{sim.Assert(&corev1.Secret{ObjectMeta: noteMeta})}, []sim.Step{sim.Assert(&corev1.ConfigMap{ObjectMeta: noteMeta})}
	explore := func(config sim.Config, workloads ...[]sim.Step) *reports.Report {
		config.Runs = 1
		report, err := sim.ExploreGenerated(t.Context(), config, rapid.SampledFrom(workloads))
		g.Expect(err).NotTo(HaveOccurred())
		return report
	}
	isOld := And(HaveField("ID", ContainSubstring("Secret")), HaveField("Known", true), HaveField("Story", Not(BeEmpty())))

	written := explore(sim.Config{Seed: 1, WriteKnown: file}, old, nil)
	g.Expect(written).To(And(HaveField("Verdict", reports.Passed), HaveField("Findings", ConsistOf(isOld))))
	g.Expect(written.Runs).To(BeNumerically(">", written.Findings[0].Count))
	g.Expect(reports.ReadKnown(file)).To(HaveLen(1))

	g.Expect(explore(sim.Config{Seed: 2, Known: file}, old, old, old, fresh)).To(And(HaveField("Verdict", reports.Failed),
		HaveField("Findings", ConsistOf(isOld, And(HaveField("ID", ContainSubstring("ConfigMap")), HaveField("Known", false))))))
}
