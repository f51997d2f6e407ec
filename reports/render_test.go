package reports_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/reports"
)

var update = flag.Bool("update", false, "rewrite testdata/golden")

// written returns the folder that the report was written into.
func written(t *testing.T, r *reports.Report) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "report")
	NewWithT(t).Expect(r.WriteDir(dir)).To(Succeed())
	return dir
}

func content(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(data)
}

func TestRenderingsArePinned(t *testing.T) {
	dir, why := written(t, sample()), written(t, explained())
	for name, got := range map[string]string{
		"terminal.txt":    sample().String(),
		"report.md":       content(t, dir, "report.md"),
		"junit.xml":       content(t, dir, "junit.xml"),
		"cause.md":        content(t, why, "report.md"),
		"report.sarif":    content(t, why, "report.sarif"),
		"annotations.txt": content(t, why, "annotations.txt"),
	} {
		t.Run(name, func(t *testing.T) {
			g, path := NewWithT(t), filepath.Join("testdata", "golden", name)
			if *update {
				g.Expect(os.WriteFile(path, []byte(got), 0o600)).To(Succeed())
			}
			g.Expect(got).To(Equal(content(t, path)), "run with -update if the change is meant")
		})
	}
}

func TestUsersTextStaysText(t *testing.T) {
	dir := written(t, awkwardReport())
	for name, text := range map[string]string{
		"terminal":    awkwardReport().String(),
		"junit.xml":   content(t, dir, "junit.xml"),
		"report.md":   content(t, dir, "report.md"),
		"report.html": content(t, dir, "report.html"),
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(utf8.ValidString(text)).To(BeTrue())
			g.Expect(strings.IndexFunc(text, func(r rune) bool {
				return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
			})).To(Equal(-1))
			g.Expect(text).To(ContainSubstring(`\x1b[2J\x00\r\u202e\xff`))
			if name != "terminal" {
				g.Expect(text).NotTo(ContainSubstring("<img"))
			}
		})
	}
}

func TestMarkdownKeepsItsStructure(t *testing.T) {
	g := NewWithT(t)
	text := content(t, written(t, awkwardReport()), "report.md")
	prose := regexp.MustCompile("(?s)<pre .*?</pre>|```\\w+\n.*?\n```\n").ReplaceAllString(text, "")
	for _, markup := range []string{"```", "*b*", "[l]", "@all", "\n# end"} {
		g.Expect(prose).NotTo(ContainSubstring(markup))
	}
	for _, row := range regexp.MustCompile(`(?m)^\|.*`).FindAllString(prose, -1) {
		g.Expect(strings.Count(row, "|")).To(Equal(6), row)
	}
}

func TestMarkdownFitsInAComment(t *testing.T) {
	r := failed()
	for i := range 500 {
		f := staleRead()
		f.Message, f.Replay, f.Timeline = fmt.Sprint("failure ", i), nil, nil
		r.Findings = append(r.Findings, f)
	}
	text := content(t, written(t, r), "report.md")
	g := NewWithT(t)
	g.Expect(len(text)).To(BeNumerically("<", 65536))
	g.Expect(text).To(MatchRegexp(`\d+ more sections did not fit`))
}

func TestJUnitParsesWithAwkwardText(t *testing.T) {
	var suites struct {
		Failures int `xml:"failures,attr"`
		Problems []struct {
			Message string `xml:"message,attr"`
		} `xml:"testsuite>testcase>failure"`
	}
	g := NewWithT(t)
	g.Expect(xml.Unmarshal([]byte(content(t, written(t, awkwardReport()), "junit.xml")), &suites)).To(Succeed())
	g.Expect(suites.Failures).To(Equal(2))
	g.Expect(suites.Problems[0].Message).To(HavePrefix(`</script><img src=x onerror="document.title='run'"> ]]> &amp;`))
}

func TestJSONHasTheContractsKeysEvenWhenEmpty(t *testing.T) {
	var keys map[string]any
	g := NewWithT(t)
	g.Expect(json.Unmarshal([]byte(content(t, written(t, reports.Collect()), "report.json")), &keys)).To(Succeed())
	g.Expect(keys).To(And(
		HaveKeyWithValue("version", 1.0), HaveKeyWithValue("verdict", "passed"), HaveKeyWithValue("runs", 0.0),
		HaveKeyWithValue("findings", []any{}), HaveKey("digest")))
}

func TestHTMLNamesNoFileButItsReplays(t *testing.T) {
	NewWithT(t).Expect(content(t, written(t, sample()), "report.html")).NotTo(MatchRegexp(`https?:|\bsrc=|\bhref="[^#r]|url\(|@import`))
}

func TestNoColourOffATerminal(t *testing.T) {
	var out bytes.Buffer
	g := NewWithT(t)
	g.Expect(sample().WriteText(&out)).To(Succeed())
	g.Expect(out.String()).To(Equal(sample().String()))
}

func TestTheManualShowsTheRealText(t *testing.T) {
	example := regexp.MustCompile("(?s)```text\n(.*?)```").FindStringSubmatch(content(t, "../docs/reports.md"))
	NewWithT(t).Expect(explained().String()).To(HavePrefix(example[1]))
}

func TestARunThatNeverEndedIsNotCountedAmongTheRuns(t *testing.T) {
	r := &reports.Report{Seed: 7, Unfinished: []reports.Finding{{Check: "watchdog", Message: "the run hangs", Seed: 7, Count: 1}}}
	r.Conclude()
	NewWithT(t).Expect(r.String()).To(HaveSuffix("  watchdog: the run hangs\n    At seed 7.\n"))
}

func TestAFindingNamesTheStepsThatShrinkingTookOut(t *testing.T) {
	for want, indexes := range map[string][]int{
		"1 fault.\n": {0, 1}, "Step 2 is left out.": {0, 2}, "Steps 1, 3, 4 are left out.": {1, 4}, "Many steps are left out.": {1 << 40},
	} {
		f := staleRead()
		f.Replay.Steps = nil
		for _, index := range indexes {
			f.Replay.Steps = append(f.Replay.Steps, reports.ReplayStep{Index: index, Verb: "settle"})
		}
		NewWithT(t).Expect((&reports.Report{Runs: 200, Findings: []reports.Finding{f}}).String()).To(ContainSubstring(want))
	}
}
