package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// sameDay returns two runs that begin when a run began and when it
// came to rest. A timer that goes by the calendar, as a nightly job's does, falls
// due in few runs, and then also in one of these.
func (b *Baseline) sameDay(o *Outcome, lab Lab) (outcomes []*Outcome) {
	for n, begin := range []time.Time{o.Plan.Begin, o.Rested} {
		p := b.Runs[0].Plan.Reference(UndisturbedRuns + confirmingRuns + n)
		p.Begin, p.Timing.Pace = begin, schedule.AtOnce // The other pace would make the steps minutes later.
		outcomes = addPassed(outcomes, lab.Reference(p))
	}
	return outcomes
}

// unpausedThatDay returns runs with no short pause that begin and end when another did, if a timer has changed something in that.
// They show what comes of a step that the operator slept through, just before its schedule fell due.
func (b *Baseline) unpausedThatDay(o *Outcome, lab Lab) []*Outcome {
	plain := b.Runs[0].Plan.Plain()
	p := plain.Unpaused().Reference(UndisturbedRuns + confirmingRuns)
	if len(p.Steps) == len(plain.Steps) || !slices.ContainsFunc(o.History, func(c *trace.Change) bool { return c.By.Role == trace.ByOperator && !prompted(c) }) {
		return nil
	}
	p.Begin, p.Timing.Pace = o.Plan.Begin, schedule.AtOnce
	first := lab.Run(p)
	if !first.Passed() {
		return nil
	}
	p.Begin = p.Begin.Add(o.Rested.Sub(first.Rested))
	return addPassed([]*Outcome{first}, lab.Run(p))
}

// mayBeScheduled reports whether an operator last changed an object outside of any reconcile, or on a
// timer. Its own scheduler, such as a cron library's goroutine, may then have gone by the calendar.
func (o *Outcome) mayBeScheduled(object trace.Ref) bool {
	for _, c := range slices.Backward(o.History) {
		if c.Object == object && c.By.Role == trace.ByOperator {
			return c.By.Reconcile == nil || c.By.Reconcile.Paced
		}
	}
	return false
}

// sameHours returns a run that begins when another did, and goes on for at least as long.
func (b *Baseline) sameHours(o *Outcome, lab Lab) []*Outcome {
	p := b.Runs[0].Plan.Reference(UndisturbedRuns + confirmingRuns)
	p.Begin, p.Timing.Pace = o.Plan.Begin, schedule.AtOnce
	name := fmt.Sprint("hours ", p.Begin.Unix(), o.age())
	lab.Once(b, name, func() {
		if b.spanning == nil {
			b.spanning = map[string][]*Outcome{}
		}
		b.spanning[name] = addPassed(nil, lab.Reference(aged(p, o)))
	})
	return b.spanning[name]
}

// age is how long a run took, rounded up.
func (o *Outcome) age() time.Duration {
	const unit = 10 * time.Minute
	return o.Trace[len(o.Trace)-1].At.Truncate(unit) + unit
}

// aged returns a plan that ends by letting as much time pass as a run took.
func aged(p plan.Plan, o *Outcome) plan.Plan {
	next := 0
	for _, s := range p.Steps {
		next = max(next, s.Index+1)
	}
	p.Steps = append(slices.Clip(p.Steps), &step.Step{Verb: step.Advance, Index: next, For: o.age()})
	return p
}
