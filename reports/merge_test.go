package reports_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/reconsim/reconsim/reports"
)

// The properties try the same cases in every run, unless -rapid.seed says otherwise.
var _ = flag.Set("rapid.seed", "1")

// explore makes the report of some seeds, in which every 7th fails one of 3 ways.
func explore(seed uint64, runs int) *reports.Report {
	r := &reports.Report{Version: reports.Version, Name: "a", Seed: seed, Runs: runs}
	index := map[string]int{}
	for s := seed; s < seed+uint64(runs); s++ {
		r.Digest = reports.AddDigest(r.Digest, s, s%5)
		r.Explored.Schedules.Add(s % 11)
		r.Explored.Converge.Add(time.Duration(s*s) * ms)
		r.Explored.AddFault(reports.FaultCount{Name: fmt.Sprint("fault", s%4), Enabled: 1, Fired: int(s % 3)})
		if key := fmt.Sprint("way", s%3); s%7 == 0 {
			if _, seen := index[key]; !seen {
				index[key] = len(r.Findings)
				r.Findings = append(r.Findings, reports.Finding{Check: "converged", Key: key, Seed: s, Message: fmt.Sprint("at ", s)})
			}
			r.Findings[index[key]].Count++
		}
	}
	r.Conclude()
	return r
}

func TestAnySplitMergesToTheWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var parts []*reports.Report
		total := 0
		for _, runs := range rapid.SliceOfN(rapid.IntRange(0, 30), 1, 6).Draw(t, "runs") {
			parts = append(parts, explore(uint64(1+total), runs))
			total += runs
		}
		g := NewWithT(t)
		merged, err := reports.Merge(rapid.Permutation(parts).Draw(t, "order")...)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(asJSON(g, merged)).To(MatchJSON(asJSON(g, explore(1, total))))
	})
}

func asJSON(g Gomega, value any) []byte {
	data, err := json.Marshal(value)
	g.Expect(err).NotTo(HaveOccurred())
	return data
}

func shard(index int, edits ...func(*reports.Report)) *reports.Report {
	r := explore(uint64(1+3*(index-1)), 3)
	r.Shard, r.Mode = &reports.Shard{Index: index, Count: 3, Seed: 1, Runs: 9}, "standard"
	for _, edit := range edits {
		edit(r)
	}
	r.Conclude()
	return reports.Collect(r)
}

func TestShardsThatDoNotFit(t *testing.T) {
	for want, parts := range map[string][]*reports.Report{
		"no reports":                  nil,
		"shard 2/3 is missing":        {shard(1), shard(3)},
		"shards 1/3, 3/3 are missing": {shard(2)},
		"shard 2/3 is given twice":    {shard(1), shard(2), shard(2), shard(3)},
		"seed 3 is in two reports":    {explore(1, 3), explore(3, 3)},
		"the same --seed":             {shard(1), shard(2, func(r *reports.Report) { r.Shard.Seed = 5 })},
		"the same --runs":             {shard(1), shard(2, func(r *reports.Report) { r.Shard.Runs = 5 })},
		"was changed between them":    {shard(1, func(r *reports.Report) { r.Shard.Source = "a" }), shard(2, func(r *reports.Report) { r.Shard.Source = "b" })},
		"the same N":                  {shard(1), shard(2, func(r *reports.Report) { r.Shard.Count = 2 })},
		"the same build":              {shard(1), shard(2, func(r *reports.Report) { r.Mode = "exact" })},
		"the same paths":              {shard(1), shard(2, func(r *reports.Report) { r.Name = "b" })},
		"some are not":                {shard(1), shard(2, func(r *reports.Report) { r.Shard = nil })},
	} {
		_, err := reports.Merge(parts...)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestAnExpectationIsJudgedOverAllShards(t *testing.T) {
	for check, want := range map[string]reports.Verdict{"converged": reports.Passed, "panic": reports.Failed} {
		g, expect := NewWithT(t), func(r *reports.Report) { r.Expect = []string{"converged", check} }
		g.Expect(shard(1, expect).Verdict).To(Equal(reports.Passed))
		g.Expect(reports.Merge(shard(1, expect), shard(2, expect), shard(3, expect))).To(HaveField("Verdict", want))
	}
}

func TestAnUnfinishedPartKeepsTheWholeFromPassing(t *testing.T) {
	part := explore(4, 1)
	part.Unfinished = []reports.Finding{{Check: "budget", Seed: 4}}
	NewWithT(t).Expect(reports.Merge(explore(1, 3), part)).To(HaveField("Verdict", reports.Inconclusive))
}

func TestTheDigestSeesEveryRun(t *testing.T) {
	digest := func(first, second uint64) string {
		return reports.AddDigest(reports.AddDigest("", 1, first), 2, second)
	}
	NewWithT(t).Expect([]string{digest(1, 3), digest(2, 1)}).NotTo(ContainElement(digest(1, 2)))
}

func TestDistinctEstimatesPastItsLimit(t *testing.T) {
	var whole reports.Distinct
	low, high := &reports.Report{Seed: 1}, &reports.Report{Seed: 2}
	for i := range uint64(60_000) {
		whole.Add(i)
		low.Explored.Schedules.Add(i / 2)
		high.Explored.Schedules.Add(20_000 + i%40_000)
	}
	g := NewWithT(t)
	g.Expect(whole.Count()).To(BeNumerically("~", 60_000, 1_500))
	g.Expect(reports.Merge(low, high)).To(HaveField("Explored.Schedules.Count()", whole.Count()))
}
