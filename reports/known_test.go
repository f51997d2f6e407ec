package reports_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/reports"
)

// having returns a report of one scenario with a finding for each key.
func having(name string, keys ...string) *reports.Report {
	r := campaign(name, 10)
	for _, key := range keys {
		r.Findings = append(r.Findings, reports.Finding{Check: "panic", Key: key, Message: "it fails in " + key, Story: staleRead().Story})
	}
	r.Conclude()
	return reports.Collect(r)
}

func knownOf(t *testing.T, r *reports.Report) (string, []reports.KnownFinding) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "known.json")
	known, err := r.WriteKnown(path)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(reports.ReadKnown(path)).To(Equal(known))
	return path, known
}

func TestOnlyNewFindingsFail(t *testing.T) {
	_, known := knownOf(t, having("a", "op.Setup.func2 (setup.go:31)"))
	for name, test := range map[string]struct {
		report  *reports.Report
		verdict reports.Verdict
		says    string
	}{
		"after an edit above it": {having("a", "op.Setup.func3.1 (setup.go:44)"), reports.Passed, "1 known finding in"},
		"beside a new one":       {having("a", "op.Setup.func2 (setup.go:31)", "op.Sync"), reports.Failed, "1 finding, 1 known finding in"},
		"in another scenario":    {having("b", "op.Setup.func2 (setup.go:31)"), reports.Failed, "1 finding in"},
		"once it is fixed":       {having("a"), reports.Passed, "was in none of 10 runs"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			test.report.SetKnown(known)
			g.Expect(test.report.Verdict).To(Equal(test.verdict))
			dir := written(t, test.report)
			for _, text := range []string{test.report.String(), content(t, dir, "report.md"), content(t, dir, "junit.xml"), content(t, dir, "report.html")} {
				g.Expect(text).To(ContainSubstring(test.says))
			}
			g.Expect(strings.Contains(test.report.String(), "applies WebApp")).To(Equal(test.verdict == reports.Failed), "only a new finding has its story told")
			annotated := content(t, dir, "annotations.txt") != ""
			g.Expect(annotated).To(Equal(test.verdict == reports.Failed))
		})
	}
}

func TestAKnownFindingIsGoneOnlyIfNoShardHasIt(t *testing.T) {
	g := NewWithT(t)
	var shards []*reports.Report
	for i := range 3 {
		shards = append(shards, shard(i+1))
		shards[i].SetKnown([]reports.KnownFinding{{Scenario: "a", ID: "way1"}, {Scenario: "a", ID: "way2"}})
		g.Expect(shards[i].String()).NotTo(ContainSubstring("gone"))
	}
	merged, err := reports.Merge(shards...)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(merged.Verdict).To(Equal(reports.Passed))
	g.Expect(merged.Scenarios[0].Known).To(HaveExactElements(HaveField("Gone", false), HaveField("Gone", true)))
}

func TestWritingKnownFindingsLosesNothing(t *testing.T) {
	g := NewWithT(t)
	path, _ := knownOf(t, reports.Collect(having("a", "fixed", "stays").Scenarios[0], having("b", "other").Scenarios[0]))
	noted := strings.Replace(content(t, path), `"id": "stays",`, `"id": "stays", "note": "ours",`, 1)
	g.Expect(os.WriteFile(path, []byte(noted), 0o600)).To(Succeed())

	stopped := having("a")
	stopped.Scenarios[0].Unfinished = []reports.Finding{{Check: "interrupted"}}
	g.Expect(stopped.WriteKnown(path)).To(HaveLen(3))
	g.Expect(having("a", "stays", "new").WriteKnown(path)).To(HaveExactElements(
		HaveField("ID", "new"), HaveField("Note", "ours"), HaveField("ID", "other")))
}

func TestBadKnownFindings(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 1, "known": [{"scenario": "a"}]}`: `known[0] has no "id"`,
		`{"version": 1, "known": [{"ids": "a"}]}`:      `unknown field "ids"`,
		`{"version": 2}`:              "has version 2",
		content(t, v1, "report.json"): "not a reconsim file of known findings",
	} {
		g, path := NewWithT(t), save(t, text)
		_, err := failed().WriteKnown(path)
		g.Expect(err).To(MatchError(And(ContainSubstring("file.json"), ContainSubstring(want))))
		g.Expect(content(t, path)).To(Equal(text))
	}
}
