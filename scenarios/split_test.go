package scenarios_test

import (
	"fmt"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/internal/shards"
)

// A status that is stale for a moment fails this invariant under some seeds only.
var rarelyFails = scenario("operators: [webapp]", "crds: [$CRDS]",
	`invariants: [{cel: "cluster.list('WebApp').all(a, !has(a.status) || a.status.observedGeneration != 2 || a.metadata.generation == 2)"}]`,
	"steps:",
	"- apply: {file: $EXAMPLES/manifests/webapp.yaml}",
	"- patch: {resource: {apiVersion: example.com/v1, kind: WebApp, metadata: {name: shop}, spec: {port: 81}}}",
	"- patch: {resource: {apiVersion: example.com/v1, kind: WebApp, metadata: {name: shop}, spec: {port: 82}}}")

var _ = It("gives one report with one job, with two, and as three merged shards", func() {
	dir := folder("s.yaml", rarelyFails)
	const campaign = `"$RUN" s.yaml --seed 1 --runs 18 `
	run(dir, campaign+"--jobs 1 --report one", 1)
	run(dir, campaign+"--jobs 2 --report two", 1)
	for i := 1; i <= 3; i++ {
		start(dir, campaign+fmt.Sprintf("--shard %d/3 --report shards/%d", i, i)).Wait(patience)
	}
	for range 2 { // the second merge finds the first one's result among the shards
		Expect(shards.Merge([]string{filepath.Join(dir, "shards")}, filepath.Join(dir, "shards/all"))).Error().NotTo(HaveOccurred())
	}

	one, err := os.ReadFile(filepath.Join(dir, "one/report.json"))
	Expect(err).NotTo(HaveOccurred())
	Expect(os.ReadFile(filepath.Join(dir, "two/report.json"))).To(MatchJSON(one))
	Expect(os.ReadFile(filepath.Join(dir, "shards/all/report.json"))).To(MatchJSON(one))
	Expect(readReport(filepath.Join(dir, "shards/all")).Findings).To(ConsistOf(HaveField("Replay", Not(BeNil()))))

	By("naming what a merge lacks, and what it was given")
	_, err = shards.Merge([]string{filepath.Join(dir, "shards/1"), filepath.Join(dir, "shards/3/report.json")}, "")
	Expect(err).To(MatchError(MatchRegexp(`^shard 2/3 is missing.*\n.*shards/1: shard 1/3\n.*report.json: shard 3/3$`)))
})
