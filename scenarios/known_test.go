package scenarios_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("Known findings", func() {
	It("do not fail under another seed, while others do", func() {
		dir := folder("s.yaml", surplus)
		Expect(run(dir, `"$RUN" s.yaml --known known.json`, 2)).To(ContainSubstring("--write-known"))
		run(dir, `"$RUN" s.yaml --jobs 1 --seed 1 --runs 10 --write-known known.json`, 0)
		Expect(run(dir, `"$RUN" s.yaml --jobs 1 --seed 101 --runs 10 --known known.json --fail-fast`, 0)).To(ContainSubstring("1 known finding in 10 runs"))

		other := scenario("operators: []", "steps: [{assert: {resource: {apiVersion: v1, kind: Secret, metadata: {name: absent}}}}]")
		Expect(os.WriteFile(filepath.Join(dir, "s.yaml"), []byte(other), 0o600)).To(Succeed())
		Expect(run(dir, `"$RUN" s.yaml --jobs 1 --runs 1 --known known.json --report out`, 1)).To(ContainSubstring("was in none of 1 run"))
		Expect(os.ReadFile(filepath.Join(dir, "out", "annotations.txt"))).To(MatchRegexp(`^::error title=reconsim converged,file=\S*s.yaml,line=1::`))
	})

	It("tell one expression from another", func() {
		asserting := func(kind string) string {
			return scenario("operators: []", `steps: [{assert: {cel: "cluster.list('`+kind+`').size() == 7"}}]`)
		}
		dir := folder("s.yaml", asserting("Secret"), "later/s.yaml", asserting("Pod"))
		run(dir, `"$RUN" s.yaml --jobs 1 --runs 1 --write-known known.json`, 0)
		run(dir, `"$RUN" s.yaml --jobs 1 --runs 1 --known known.json`, 0)
		run(dir, `"$RUN" later --jobs 1 --runs 1 --known known.json`, 1)
	})

	It("do not depend on how the path of a scenario is written", func() {
		dir := folder("s.yaml", scenario("operators: []", `invariants: [{cel: "cluster.get('ConfigMap', 'default', 'a') == null"}]`, "steps:", "- apply: "+configMap("a", "data: {k: v}")))
		run(dir, `"$RUN" s.yaml --jobs 1 --runs 1 --write-known known.json`, 0)
		Expect(run(dir, `"$RUN" "$PWD/s.yaml" --jobs 1 --runs 1 --known known.json`, 0)).To(ContainSubstring("1 known finding"))
	})
})
