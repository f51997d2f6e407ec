package reports_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/reports"
)

// hunted returns a report of ten runs with one question.
func hunted(seed uint64) *reports.Report {
	q := staleRead()
	q.Check, q.Key, q.Message, q.Seed, q.Count = "unrepaired", "", "Service shop stays as a stranger left it", seed, 1
	q.Accept, q.Workload = "accept Service spec.ports", "steps:\n- apply: shop.yaml"
	r := &reports.Report{Name: "hunt", Seed: seed, Runs: 10, Questions: []reports.Finding{q}}
	r.Explored.Covered = []reports.Coverage{
		{Name: "writes", Tried: 6, Total: 6},
		{Name: "fields", Tried: 3, Total: 4, LeftOut: []string{fmt.Sprint("spec.field", seed)}},
	}
	r.Conclude()
	return r
}

func TestQuestionsAndCoverageAreMergedAndShownEverywhere(t *testing.T) {
	g := NewWithT(t)
	merged, err := reports.Merge(reports.Collect(hunted(11)), reports.Collect(hunted(1)))
	g.Expect(err).NotTo(HaveOccurred())
	dir := written(t, merged)
	r, err := reports.Read(dir)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(r.Verdict).To(Equal(reports.Passed))
	g.Expect(r.Questions).To(ConsistOf(And(HaveField("Count", 2), HaveField("Replay", Not(BeNil())))))
	g.Expect(r.String()).To(ContainSubstring("writes 12 of 12, fields 6 of 8"))
	for _, text := range []string{r.String(), content(t, dir, "report.md"), content(t, dir, "junit.xml"), content(t, dir, "report.html")} {
		for _, want := range []string{"1 question", "as a stranger left it", "accept Service spec.ports", "- apply: shop.yaml", "6 of 8", "spec.field11"} {
			g.Expect(text).To(ContainSubstring(want))
		}
	}
}

func TestManyQuestionsAreListedWithoutTheirStories(t *testing.T) {
	r := hunted(1)
	r.Questions = append(r.Questions, r.Questions[0], r.Questions[0], r.Questions[0])
	NewWithT(t).Expect(r.String()).To(And(ContainSubstring("shop-9qv4d\n    accept: "), Not(ContainSubstring("applies WebApp"))))
	NewWithT(t).Expect(r.String()).To(ContainSubstring("the stories are only in report.html"))
}

func TestWhatASweepLeftOutIsCountedWhole(t *testing.T) {
	r := hunted(1)
	r.Explored.Covered = []reports.Coverage{{Name: "races", Tried: 10, Total: 50, LeftOut: []string{"a, at moment 1", "b", "c", "d", "e"}}}
	NewWithT(t).Expect(r.String()).To(ContainSubstring("races: a, at moment 1; b; c; d; and 36 more\n"))
}
