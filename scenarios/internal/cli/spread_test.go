package cli

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/reconsim/reconsim/internal/budget"
	"github.com/reconsim/reconsim/internal/progress"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/scenarios/internal/plan"
	"github.com/reconsim/reconsim/sim"
)

// The properties try the same cases in every run, unless -rapid.seed says otherwise.
var _ = flag.Set("rapid.seed", "1")

func TestShardFlag(t *testing.T) {
	g := NewWithT(t)
	for text, want := range map[string]shard{"1/3": {1, 3}, "3/3": {3, 3}, "0/3": {3, 3}, " 2 / 3 ": {2, 3}} {
		var s shard
		g.Expect(s.Set(text)).To(Succeed())
		g.Expect(s).To(Equal(want))
	}
	for _, text := range []string{"", "1", "4/3", "-1/3", "0/0", "a/b", "1/2/3"} {
		g.Expect(new(shard).Set(text)).NotTo(Succeed(), text)
	}
}

func TestShardsCoverTheSeedsOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		runs, n := rapid.IntRange(0, 99).Draw(t, "runs"), rapid.IntRange(1, 20).Draw(t, "shards")
		g, next := NewWithT(t), uint64(5)
		var lengths []int
		for i := range n {
			first, length := (&shard{i + 1, n}).of(5, runs)
			g.Expect(first).To(Equal(next))
			next, lengths = first+uint64(length), append(lengths, length)
		}
		g.Expect(next).To(Equal(5 + uint64(runs)))
		g.Expect(slices.Max(lengths) - slices.Min(lengths)).To(BeNumerically("<=", 1))
	})
}

func TestShardsAgreeWithoutASeedAndMayBeEmpty(t *testing.T) {
	g, r := NewWithT(t), &run{runs: 2, shard: shard{3, 3}}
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
