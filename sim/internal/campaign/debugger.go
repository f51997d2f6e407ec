package campaign

import (
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/reconsim/reconsim/internal/plain"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/story"
)

// breakVariable names the move of a replay before which a debugger is to stop.
const breakVariable = "RECONSIM_BREAK"

// stopDebugger makes a replay's run once more, with a breakpoint before the chosen move of its timeline.
func (c *Campaign) stopDebugger(account *story.Account, o *check.Outcome) {
	chosen := os.Getenv(breakVariable)
	if chosen == "" {
		return
	}
	if c.Replay == nil {
		c.Note(breakVariable + " stops a debugger only in a replay. Use it with a finding's rerun line.")
		return
	}
	moves := account.Timeline()
	row, err := strconv.Atoi(chosen)
	if err != nil || row < 1 || row > len(moves) {
		c.stopped, c.err = true, fmt.Errorf("%s is %q; set it to the number of a move in report.html, from 1 to %d", breakVariable, chosen, len(moves))
		return
	}
	fmt.Fprintf(os.Stderr, "reconsim: stopping before move %d (%s: %s). With no debugger, that ends the process.\n",
		row, plain.Line(moves[row-1].Lane), plain.Line(moves[row-1].Text))
	p := o.Plan
	p.Record.BreakAt = slices.Index(o.Trace, account.Entry(row)) + 1
	c.Lab.Run(p)
}
