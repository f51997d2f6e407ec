package reconcilers_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/fixtures/matchers"
	"github.com/reconsim/reconsim/reconcilers/bugs"
)

func named(name string) bug {
	return catalogue[slices.IndexFunc(catalogue, func(b bug) bool { return b.name == name })]
}

func TestStoriesAreTheSmallest(t *testing.T) {
	for name, want := range map[string]struct{ steps, departures string }{
		"duplicate-pods":     {"apply", "lag"},
		"no-delete-handler":  {"apply delete", ""},
		"filtered-deletion":  {"apply delete", ""},
		"ignored-conflict":   {"apply", "conflict"},
		"late-finalizer":     {"apply delete", "step"},
		"unearned-success":   {"apply patch", "step"},
		"interrupted-resize": {"apply patch", "conflict"},
		"time-travel":        {"apply delete apply", "crash stale-replica"},
	} {
		t.Run(name, func(t *testing.T) {
			var steps, departures []string
			replay := named(name).search(t, 1).Replay
			for _, step := range replay.Steps {
				steps = append(steps, step.Verb)
			}
			for _, departure := range replay.Departures {
				departures = append(departures, departure.Type)
			}
			g := NewWithT(t)
			g.Expect(strings.Join(steps, " ")).To(Equal(want.steps))
			g.Expect(strings.Join(departures, " ")).To(Equal(want.departures))
		})
	}
}

func page(t *testing.T) string {
	text, err := os.ReadFile("../docs/bugs.md")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(text)
}

// The page leaves out the story's times.
func TestStoryIsAsThePageTellsIt(t *testing.T) {
	found := named("ignored-conflict").search(t, 1)
	told := []string{found.Check + ":", found.Message}
	for _, line := range found.Story {
		told = append(told, line.Actor, line.Text)
	}
	_, shown, _ := strings.Cut(page(t), "```text\n")
	shown, _, _ = strings.Cut(shown, "```")
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	NewWithT(t).Expect(squeeze(strings.Join(told, " "))).To(Equal(squeeze(shown)))
}

func TestPageListsEveryBug(t *testing.T) {
	for i, b := range catalogue {
		NewWithT(t).Expect(page(t)).To(MatchRegexp(`(?m)^\| %d \| \[%s\].*\| %s ?\|$`, i+1, b.name, b.needs()))
	}
}

// A replay file is a regression test: it fails with the bug, and not with the fix.
func TestFixPassesTheReplayOfItsBug(t *testing.T) {
	g, b := NewWithT(t), named("ignored-conflict")
	config := b.config(bugs.Fixed)
	config.ReplayFile = filepath.Join(t.TempDir(), "replay.json")
	g.Expect(b.search(t, 1).Replay.Write(config.ReplayFile)).To(Succeed())
	g.Expect(explore(t, config, b.steps)).To(matchers.HavePassed())
}

func TestControllersKnowNothingOfTheSimulator(t *testing.T) {
	g := NewWithT(t)
	files, err := filepath.Glob("*/*.go")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(files).NotTo(BeEmpty())
	for _, file := range files {
		source, err := os.ReadFile(file)
		g.Expect(err).NotTo(HaveOccurred())
		for _, imported := range regexp.MustCompile(`"github.com/reconsim/reconsim/(.*)"`).FindAllSubmatch(source, -1) {
			g.Expect(string(imported[1])).To(Equal("fixtures/apis"), file)
		}
	}
}
