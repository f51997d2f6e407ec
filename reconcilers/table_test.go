package reconcilers_test

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/reconsim/reconsim/reports"
)

// A row is one bug's searches, one for each starting seed.
type row struct {
	number   int
	bug      bug
	searches []search
}

func printTable(out io.Writer, rows []row) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\tbug\tcheck\truns to first failure\tstory lines\tfaults\tneeds")
	for _, r := range rows {
		fmt.Fprintf(w, "%d\t%s\t%s\t%s\t%s\t%s\t%s\n", r.number, r.bug.name, r.checks(),
			spread(r.searches, runsOf), spread(r.searches, linesOf), spread(r.searches, faultsOf), r.bug.needs())
	}
	_ = w.Flush()
	faults, lines := medianStory(rows)
	fmt.Fprintf(out, "\n%d of %d bugs found from each of %d starting seeds. Median story: %d lines, %d faults.\n", len(rows), len(catalogue), *starts, lines, faults)
	fmt.Fprintln(out, "A figure is the median, with the worst in brackets. 0 runs: an undisturbed run failed.")
}

func (r row) checks() string {
	checks := sets.New[string]()
	for _, s := range r.searches {
		checks.Insert(s.Check)
	}
	return strings.Join(sets.List(checks), ", ")
}

func (b bug) needs() string {
	if b.invariant != nil {
		return strings.TrimSpace("a user's invariant " + b.optIn)
	}
	return b.optIn
}

func runsOf(s search) int { return s.runs }
func linesOf(s search) int {
	return len(slices.DeleteFunc(slices.Clone(s.Story), func(l reports.Line) bool { return l.Actor == "check" }))
}
func faultsOf(s search) int { return s.Faults }

func spread(searches []search, figure func(search) int) string {
	median, worst := medianAndWorst(searches, figure)
	if median == worst {
		return strconv.Itoa(median)
	}
	return fmt.Sprintf("%d (%d)", median, worst)
}

func medianStory(rows []row) (faults, lines int) {
	var all []search
	for _, r := range rows {
		all = append(all, r.searches...)
	}
	faults, _ = medianAndWorst(all, faultsOf)
	lines, _ = medianAndWorst(all, linesOf)
	return faults, lines
}

func medianAndWorst(searches []search, figure func(search) int) (median, worst int) {
	if len(searches) == 0 {
		return 0, 0
	}
	figures := make([]int, len(searches))
	for i, s := range searches {
		figures[i] = figure(s)
	}
	slices.Sort(figures)
	return figures[len(figures)/2], figures[len(figures)-1]
}
