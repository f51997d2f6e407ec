package reports_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/reconsim/reconsim/reports"
)

// testdata/v1 was written by version 1. It is never rewritten: it must keep opening.
const (
	v1       = "testdata/v1"
	v1Replay = "replays/scale-up-divergence-57.replay.json"
)

func TestVersion1KeepsOpening(t *testing.T) {
	g := NewWithT(t)
	r, err := reports.Read(v1)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(r.Verdict).To(Equal(reports.Failed))
	g.Expect(r.Digest).To(Equal(sample().Digest))
	g.Expect(r.Explored).To(Equal(sample().Explored))

	got, want := r.Scenarios[2].Findings[0], staleRead()
	g.Expect(got.Replay.Steps[0].Object).To(MatchJSON(want.Replay.Steps[0].Object))
	want.Replay.Steps[0].Object, want.ReplayFile = got.Replay.Steps[0].Object, filepath.Join(v1, v1Replay)
	g.Expect(got).To(Equal(want))
}

func TestWhatWasReadIsWrittenTheSame(t *testing.T) {
	g, first := NewWithT(t), written(t, sample())
	r, err := reports.Read(first)
	g.Expect(err).NotTo(HaveOccurred())
	second := written(t, r)
	for _, file := range []string{"report.json", "report.html", v1Replay} {
		g.Expect(content(t, second, file)).To(Equal(content(t, first, file)), file)
	}
}

func TestOnlyTheReplayFileHoldsTheSteps(t *testing.T) {
	g, r := NewWithT(t), sample()
	dir := written(t, r)
	for _, file := range []string{"report.json", "junit.xml", "report.md", "report.html"} {
		g.Expect(content(t, dir, file)).NotTo(ContainSubstring("hunter2"), file)
	}
	g.Expect(r.Findings[0].ReplayFile).To(Equal(filepath.Join(dir, v1Replay)))
	g.Expect(content(t, r.Findings[0].ReplayFile)).To(ContainSubstring("hunter2"))
	g.Expect(os.Stat(r.Findings[0].ReplayFile)).To(HaveField("Mode()", os.FileMode(0o600)))
}

func TestReplayFilesKeepApartAndInside(t *testing.T) {
	g, a, b := NewWithT(t), failed(), failed()
	a.Name, b.Name = "../a/b", "A b"
	dir := written(t, reports.Collect(a, b))
	g.Expect(os.ReadDir(filepath.Join(dir, "replays"))).To(ConsistOf(
		HaveField("Name()", "a-b-divergence-57.replay.json"), HaveField("Name()", "a-b-divergence-57-2.replay.json")))
}

func TestReadStaysInTheReportsFolder(t *testing.T) {
	g, r := NewWithT(t), failed()
	r.Findings[0].Replay, r.Findings[0].ReplayFile = nil, "../outside.json"
	dir := written(t, r)
	g.Expect(staleRead().Replay.Write(filepath.Join(dir, "../outside.json"))).To(Succeed())
	g.Expect(reports.Read(dir)).To(HaveField("Findings", HaveEach(HaveField("Replay", BeNil()))))
}

func TestWritingReplacesFilesWhole(t *testing.T) {
	g, dir := NewWithT(t), written(t, sample())
	before, held := content(t, dir, "report.md"), filepath.Join(t.TempDir(), "held")
	g.Expect(os.Link(filepath.Join(dir, "report.md"), held)).To(Succeed())
	g.Expect(os.Remove(filepath.Join(dir, "report.json"))).To(Succeed())
	g.Expect(os.Mkdir(filepath.Join(dir, "report.json"), 0o700)).To(Succeed())

	g.Expect(failed().WriteDir(dir)).To(MatchError(ContainSubstring("writing " + filepath.Join(dir, "report.json"))))
	g.Expect(content(t, dir, "report.md")).NotTo(Equal(before))
	g.Expect(content(t, held)).To(Equal(before), "a reader of the old file saw it change")
	g.Expect(filepath.Glob(filepath.Join(dir, ".tmp*"))).To(BeEmpty())
}

func save(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.json")
	NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return path
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	g, clean := NewWithT(t), content(t, v1, v1Replay)
	want, err := reports.ReadReplay(save(t, clean))
	g.Expect(err).NotTo(HaveOccurred())
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	g.Expect(err).NotTo(HaveOccurred())
	for _, text := range []string{"\uFEFF" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), utf16} {
		g.Expect(reports.ReadReplay(save(t, text))).To(Equal(want))
	}
}

func TestBadReports(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 2, "outcome": []}`:        "has version 2, and this reconsim reads up to version 1: upgrade reconsim",
		`{"verdict": "passed"}`:                `"version" must be a whole number`,
		"{\n\"version\": 1, \"verdict\": \"pa": "file.json:2:28: unexpected end of JSON input: the report is cut off",
		``:                                     "cut off",
		`[]`:                                   "not a reconsim report: it holds a JSON array",
		content(t, v1, v1Replay):               "not a reconsim report",

		`{"version": 1, "verdict": "passed", "runs": "7"}`:                                     `file.json:1:47: "runs" must be of type int, not a JSON string`,
		`{"version": 1, "verdict": "passed", "scenarios": [{"verdict": "passed", "runs": 3}]}`: "its scenarios have 3",
		`{"version": 1, "verdict": "fine"}`:                                                    `the verdict "fine" is none of`,
		`{"version": 1, "verdict": "failed"}`:                                                  "it failed, but has no findings",
		`{"version": 1, "verdict": "passed", "digest": "xy"}`:                                  `the digest "xy"`,
		`{"version": 1, "verdict": "passed", "scenarios": [null]}`:                             "a scenario is null",
		`{"version": 1, "verdict": "passed", "shard": {"index": 4, "count": 3}}`:               "there is no shard 4/3",
	} {
		_, err := reports.Read(save(t, text))
		NewWithT(t).Expect(err).To(MatchError(And(ContainSubstring("file.json"), ContainSubstring(want))), text)
	}
}

func TestADenseFileIsRefusedBeforeItIsDecoded(t *testing.T) {
	_, err := reports.Read(save(t, `{"version": 1, "verdict": "passed", "warnings": [`+strings.Repeat("{},", 500_000)+"{}]}"))
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("the number of values is over the limit")))
}

func TestBadReplays(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 1, "departures": [{"nht": 2}]}`: `unknown field "nht"`,
		`{"version": 7}`:                   "the replay file has version 7",
		`{"version": 1, "departures": []}`: `needs "check" and "seed"`,
		content(t, v1, "report.json"):      "not a reconsim replay file",
	} {
		_, err := reports.ReadReplay(save(t, text))
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}
