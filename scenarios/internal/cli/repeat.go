package cli

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reconsim/reconsim/internal/budget"
	"github.com/reconsim/reconsim/internal/locate"
	"github.com/reconsim/reconsim/internal/shell"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/scenarios/internal/plan"
)

// addRepeats gives each finding the shell line that repeats it from the same working folder.
func (r *run) addRepeats(report *reports.Report, invocation []string, p *plan.Plan) {
	for f := range report.All() {
		runs := 1
		if slices.Contains(p.Expect, f.Check) && !f.Expected {
			runs = report.Runs // it says that no run failed
		}
		f.Repeat = shell.Line(slices.Concat(invocation, r.arguments(p, r.again(report, p, f.Seed, runs))))
		if f.Replay != nil {
			f.Rerun = shell.Line(invocation) + " {}"
		}
		if f.Source.File == "" {
			f.Source = locate.Line(p.File, 1)
		}
	}
}

// again returns the flags that make some runs of a plan again. In a hunt, only the whole comes to a finding again.
func (r *run) again(report *reports.Report, p *plan.Plan, seed uint64, runs int) []string {
	var shard []string
	switch s := report.Shard; {
	case p.IsReplay():
		return nil
	case p.IsHunt() && s != nil:
		seed, runs, shard = s.Seed, s.Runs, []string{"--shard", s.String()}
	case p.IsHunt() && p.Config.Runs == runsWithoutEnd:
		seed, runs = report.Seed, max(report.Runs, budget.HuntRuns) // A smaller budget would share its sweeps out otherwise.
	case p.IsHunt():
		seed, runs = report.Seed, cmp.Or(r.runs, p.Config.Runs, budget.HuntRuns)
	}
	return append([]string{"--seed", strconv.FormatUint(seed, 10), "--runs", strconv.Itoa(max(runs, 1))}, shard...)
}

func (r *run) arguments(p *plan.Plan, again []string) []string {
	words := []string{p.File}
	if strings.HasPrefix(p.File, "-") {
		words[0] = "." + string(filepath.Separator) + p.File
	}
	if p.Pick != "" {
		words = append(words, "--scenario", p.Pick)
	}
	words = append(words, again...)
	if r.config.SelfCheck {
		words = append(words, "--self-check")
	}
	return words
}

// invocation returns the words that start the command again.
func invocation(command *cobra.Command) []string {
	return slices.Concat(shell.Program(), strings.Fields(command.CommandPath())[1:])
}
