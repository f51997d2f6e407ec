package reconcilers_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/fixtures/matchers"
	"github.com/reconsim/reconsim/reconcilers/bugs"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

var (
	starts = flag.Int("starts", 1, "the number of starting seeds that each bug must be found from")
	first  = flag.Uint64("first", 1, "the first starting seed; the others follow 1,000 apart")
	table  = flag.Bool("table", false, "print the table of bugs")
)

// searchRuns is how soon each bug must be found.
const searchRuns = 300

// A search is a campaign that ended at its first finding.
type search struct {
	reports.Finding
	runs int
}

func TestBugsAreFound(t *testing.T) {
	var rows []row
	for i, b := range catalogue {
		t.Run(b.name, func(t *testing.T) {
			r := row{number: i + 1, bug: b}
			for start := range uint64(*starts) {
				found := b.search(t, *first+1000*start)
				if !b.clientGo {
					b.comesBack(t, found.Finding)
				}
				r.searches = append(r.searches, found)
			}
			rows = append(rows, r)
		})
	}
	if *table {
		printTable(os.Stdout, rows)
	}
	if faults, lines := medianStory(rows); len(rows) == len(catalogue) && (faults > 2 || lines > 15) {
		t.Errorf("the median story has %d faults and %d lines; want at most 2 and 15", faults, lines)
	}
}

// searches keeps each result, which several tests look at.
var searches = map[string]search{}

func (b bug) search(t *testing.T, seed uint64) search {
	t.Helper()
	key := fmt.Sprint(b.name, seed)
	if _, ok := searches[key]; !ok {
		config := b.config(bugs.Buggy)
		config.Seed, config.Runs, config.FailFast = seed, searchRuns, true
		report := explore(t, config, b.steps)
		NewWithT(t).Expect(report).To(matchers.HaveFinding(BeElementOf(b.checks)), "from seed %d", seed)
		searches[key] = search{report.Findings[0], report.Runs}
		t.Log(report)
	}
	return searches[key]
}

// comesBack demands the finding again from its seed, and from its replay file.
func (b bug) comesBack(t *testing.T, finding reports.Finding) {
	t.Helper()
	g := NewWithT(t)
	g.Expect(finding.Repeatable).To(BeTrue(), "seed %d differed when replayed: %s", finding.Seed, finding.FirstDifference)

	config := b.config(bugs.Buggy)
	config.Seed, config.Runs, config.FailFast = finding.Seed, 1, true
	// With no earlier run, this is the search over again, which the quick test saves itself.
	if *table || !finding.Undisturbed && finding.Seed != *first {
		g.Expect(explore(t, config, b.steps)).To(matchers.HaveFinding(finding.Check, finding.Message), "from seed %d", finding.Seed)
	}

	config = b.config(bugs.Buggy)
	config.ReplayFile = filepath.Join(t.TempDir(), "replay.json")
	g.Expect(finding.Replay.Write(config.ReplayFile)).To(Succeed())
	g.Expect(explore(t, config, b.steps)).To(matchers.HaveFinding(finding.Check, finding.Message), "from the replay file of seed %d", finding.Seed)
}

func explore(t *testing.T, config sim.Config, steps []sim.Step) *reports.Report {
	t.Helper()
	report, err := sim.Explore(t.Context(), config, steps...)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestAClaimNeedNotGrowForAnEditThatIsSoonUndone(t *testing.T) {
	resize, grow := named("interrupted-resize"), sim.Patch(stored, `{"spec":{"storage":"15Gi"}}`)
	late := sim.Fault(sim.FaultSpec{Type: "lag", Kind: "Widget", For: time.Minute})
	fixed, buggy := resize.config(bugs.Fixed), resize.config(bugs.Buggy)
	fixed.Seed, fixed.Runs, buggy.Seed = 1, 2, 1
	undone := steps(sim.Apply(stored), settle, late, grow, sim.Advance(10*time.Second), sim.Patch(stored, `{"spec":{"storage":"10Gi"}}`))
	NewWithT(t).Expect(explore(t, fixed, undone).Findings).To(BeEmpty())

	kept := steps(sim.Apply(stored), sim.Advance(10*time.Second), grow)
	NewWithT(t).Expect(explore(t, buggy, kept).Findings).To(ContainElement(HaveField("Check", "divergence")))
}
