package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/reconsim/reconsim/internal/budget"
	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/internal/progress"
	"github.com/reconsim/reconsim/internal/shell"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/scenarios/internal/plan"
	"github.com/reconsim/reconsim/sim"
)

// runsWithoutEnd is the budget of a hunt that only time limits.
const runsWithoutEnd = 1_000_000

// NewMainCommand returns the run command of a program that reconsim has built around a real main.
func NewMainCommand(config sim.Config, main *deployed.Setup) *cobra.Command {
	return newCommand(config, main)
}

// beginMain gives a hunt in a real main its budget in time, and shows its progress until done is called.
func (r *run) beginMain(command *cobra.Command, plans []*plan.Plan) (ctx context.Context, done func()) {
	ctx = command.Context()
	if r.main == nil || r.main.Hunt == "" {
		return ctx, func() {}
	}
	line, began, limit := progress.New(command.ErrOrStderr()), time.Now(), r.main.For
	config := &plans[0].Config
	config.Progress = func(p sim.Progress) {
		far := fmt.Sprintf("%d of %d runs", p.Done, p.Total)
		if limit > 0 {
			far = fmt.Sprintf("%d runs, %s left", p.Done, max(limit-time.Since(began), 0).Round(time.Second))
		}
		line.Show(fmt.Sprintf("hunting: %s, findings: %d", far, p.Findings))
	}
	if limit == 0 {
		return ctx, line.Erase
	}
	if config.Runs == 0 && r.runs == 0 {
		config.Runs = runsWithoutEnd
	}
	ctx, cancel := budget.WithTime(ctx, limit)
	return ctx, func() {
		cancel()
		line.Erase()
	}
}

// commandLine joins a command. Its first word is written for a shell already, since it may be `go run PACKAGE`.
func commandLine(parts ...[]string) string {
	words := slices.Concat(parts...)
	return words[0] + " " + shell.Line(words[1:])
}

// finishMain makes a report speak of the command that the user gave, and not of this program.
func (r *run) finishMain(report *reports.Report, p *plan.Plan) {
	if r.main == nil {
		return
	}
	m, hunted := r.main, p.File == r.main.Hunt
	for f := range report.All() {
		again := r.again(report, p, f.Seed, 1)
		f.Repeat = commandLine(m.Replay, r.arguments(p, again), m.Tail)
		if f.Replay != nil {
			f.Rerun = commandLine(m.Replay) + " {}"
			if len(m.Tail) > 0 {
				f.Rerun += " " + shell.Line(m.Tail)
			}
		}
		if !hunted {
			continue
		}
		if m.Strict {
			again = append(again, "--strict")
		}
		if report.Shard != nil && m.For > 0 {
			again = append(again, "--for", m.For.String())
		}
		f.Repeat = commandLine(m.Repeat, again, m.Tail)
		if f.Replay != nil {
			f.Replay.Scenario = plan.MainHunt
		}
		if filepath.Base(f.Source.File) == filepath.Base(p.File) {
			f.Source = reports.Source{}
		}
	}
	if m.Strict && len(report.Questions) > 0 {
		report.Findings, report.Questions = append(report.Findings, report.Questions...), nil
		report.Conclude()
	}
}
