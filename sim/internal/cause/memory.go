package cause

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// memory finds work that a new process does, and the old one does not, however late it is woken.
func memory(q *inquiry) *found {
	end, work := q.undone()
	if end == nil || q.probes.before(work).where(func(e *trace.Entry) bool { return e.Actor == "probe" }).last().Verb != "restart" {
		return nil
	}
	late := q.requeuedLate(end)
	run, probes := late.entries.atProbe()
	if !late.failed() || !probes.like(work).has(isEffect) || len(run.like(work)) != len(q.run.like(work)) {
		return nil
	}
	text := fmt.Sprintf("The %s depends on what the process keeps in memory: a new one makes it, and the old one does not, even if it is woken again.", act(work))
	last := q.run.in(end.Reconcile).where(isRead).last()
	if last == nil || len(last.Stack) == 0 {
		return &found{lines: linesOf(work), text: text}
	}
	return &found{lines: linesOfBoth(work, last), text: fmt.Sprintf("%s Its last pass ended after the %s.", text, act(last))}
}
