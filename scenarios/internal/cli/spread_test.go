package cli

import (
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/internal/budget"
	"github.com/reconsim/reconsim/internal/progress"
	"github.com/reconsim/reconsim/internal/shards"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/scenarios/internal/plan"
	"github.com/reconsim/reconsim/sim"
)

func TestShardsAgreeWithoutASeedAndMayBeEmpty(t *testing.T) {
	g, r := NewWithT(t), &run{runs: 2, shard: shards.Flag{Index: 3, Count: 3}}
	file := filepath.Join(t.TempDir(), "few.yaml")
	g.Expect(os.WriteFile(file, []byte("{apiVersion: reconsim/v1, kind: Scenario, spec: {operators: [], steps: [settle]}}"), 0o600)).To(Succeed())
	plans, err := plan.Load(sim.Config{}, file)
	g.Expect(err).NotTo(HaveOccurred())
	s, err := r.shareOf(plans[0], r.freshSeed())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(s.explore(t.Context())).To(And(HaveField("Verdict", reports.Passed), HaveField("Runs", 0), HaveField("Shard.Seed", uint64(1)), HaveField("Shard.Runs", 2)))
}

func TestSeedsThatCannotBeShared(t *testing.T) {
	for want, config := range map[string]sim.Config{"runs is -1": {Runs: -1}, "reach 2^53": {Seed: budget.SeedLimit - 5}} {
		NewWithT(t).Expect(new(run).shareOf(&plan.Plan{Config: config}, 1)).Error().To(MatchError(ContainSubstring(want)))
	}
}

func TestTheMeterAddsCampaignsUp(t *testing.T) {
	m, own := &meter{line: progress.New(io.Discard)}, 0
	a, b := sim.Config{Runs: 100, Progress: func(sim.Progress) { own++ }}, sim.Config{Runs: 200}
	m.follow(&a)
	m.follow(&b)
	for range 100 {
		a.Progress(sim.Progress{Findings: 1})
		b.Progress(sim.Progress{Findings: 2})
	}
	g := NewWithT(t)
	g.Expect(m.text(100 * time.Second)).To(Equal("200 of 300 runs, 2 a second, 50s left, findings: 3"))
	g.Expect(own).To(Equal(100))
}
