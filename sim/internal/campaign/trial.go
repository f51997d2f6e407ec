package campaign

import (
	"context"
	"errors"
	"fmt"
	"runtime/pprof"
	"slices"
	"strconv"
	"time"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/bubble"
	"github.com/reconsim/reconsim/sim/internal/checks"
	"github.com/reconsim/reconsim/sim/internal/engine"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// A plan is all that tells one run from another.
type plan struct {
	steps  []*step.Step
	seed   uint64
	timing schedule.Timing
	// begin is zero where the seed decides.
	begin time.Time
	// The departures are drawn from the seed, or else these.
	drawn      bool
	departures []schedule.Departure

	undisturbed      bool
	verbose, actions bool
}

// A trial is a run that has been made and judged.
type trial struct {
	plan plan
	*engine.Result
	enabled []schedule.Type
}

// An Escape is a way out of the user's test code, such as a failed assertion, in one run.
type Escape struct {
	*engine.Escape
	// Seed repeats the run.
	Seed uint64
}

func (e *Escape) Error() string { return fmt.Sprintf("with seed %d, %v", e.Seed, e.Escape) }

// script returns the plan that repeats the run from its recorded departures.
func (t *trial) script() plan {
	p := t.plan
	p.drawn, p.departures, p.actions = false, t.Departures, false
	return p
}

// run makes one run, with only its own checks. It returns nil once the campaign has halted.
func (c *Campaign) run(p plan, base *baseline) *trial {
	if c.halted {
		return nil
	}
	spec := engine.Spec{
		World: c.World, Steps: p.steps, Seed: p.seed, Timing: p.timing, Begin: p.begin, Schedule: schedule.Scripted(p.departures),
		Undisturbed: p.undisturbed, Inline: c.Inline, Verbose: p.verbose, Actions: p.actions,
	}
	if base != nil {
		spec.Yardstick = base.yardstick
	}
	if p.drawn {
		spec.Schedule = schedule.Seeded(p.seed, c.Faults, &base.trials[0].Survey, time.Now)
	}
	c.collector.adjust()
	t := &trial{plan: p, enabled: spec.Schedule.Enabled()}
	c.witness.tell(c.seedOf(t))
	// If an operator kills the process, the traceback shows this label.
	pprof.Do(c.ctx, pprof.Labels("reconsim seed", strconv.FormatUint(c.seedOf(t), 10)), func(ctx context.Context) {
		t.Result = engine.Run(ctx, spec)
	})
	var escape *engine.Escape
	switch {
	case errors.As(t.Err, &escape):
		c.halted, c.err = true, &Escape{Escape: escape, Seed: c.seedOf(t)}
	case c.ctx.Err() != nil:
		c.interrupted()
	case t.Hang != nil:
		return c.recoverFrom(t, base)
	default:
		return t
	}
	return nil
}

func (c *Campaign) recoverFrom(t *trial, base *baseline) *trial {
	if t.Hang.Cause == bubble.Mutex && !c.Inline {
		c.Inline = true
		c.note(fmt.Sprintf("%s waited for a mutex that was held across a request. From then on requests were answered inline, "+
			"so fewer schedules and faults were tried. `reconsim test` has no such limit.", t.Hang.Goroutine.UserFrame()))
		return c.run(t.plan, base)
	}
	c.unfinished(reports.Finding{
		Check: "watchdog", Seed: c.seedOf(t), Undisturbed: t.plan.undisturbed, Message: t.Hang.Error(), Stack: t.Hang.Goroutine.Trimmed(),
	})
	c.halted = true
	return nil
}

// try makes one run, and compares it with the undisturbed ones.
func (c *Campaign) try(p plan, base *baseline) *trial {
	t := c.run(p, base)
	if t == nil || p.undisturbed {
		return t
	}
	if t.Err != nil {
		// The undisturbed runs got past this, so it is the operator's doing.
		t.Failure, t.Err = failureOf(t.Err), nil
	}
	c.compare(t, base)
	if f := t.Failure; f != nil && f.ValuesOnly && c.isOrderAlone(t, base) {
		t.Failure, t.Warnings = nil, append(t.Warnings, f.AsOrderOnly())
	}
	return t
}

func failureOf(err error) *checks.Failure {
	if refused := (*engine.StepError)(nil); errors.As(err, &refused) {
		return &checks.Failure{Check: checks.Converged, Cause: fmt.Sprintf("step %d", refused.Step.Index+1), Message: err.Error(), OfUser: true}
	}
	return &checks.Failure{Check: checks.ErrorLoop, Cause: "start", Message: err.Error()}
}

// compare asks more undisturbed runs before it believes a difference: the first
// few may have agreed by chance.
func (c *Campaign) compare(t *trial, base *baseline) {
	if t.Outcome == nil || base == nil || base.yardstick == nil {
		return
	}
	failure, warnings := base.yardstick.Judge(t.Outcome, c.World.Rules)
	if failure != nil {
		failure, warnings = c.confirmed(base).Judge(t.Outcome, c.World.Rules)
	}
	if failure != nil && (t.Outcome.FarTimer || base.hasFarTimer()) {
		failure, warnings = c.sameDay(base, t.Outcome).Judge(t.Outcome, c.World.Rules)
	}
	t.Failure, t.Warnings = failure, append(t.Warnings, warnings...)
}

// isOrderAlone reports whether a run also diverges in values without its faults.
func (c *Campaign) isOrderAlone(t *trial, base *baseline) bool {
	p := t.script()
	p.departures = slices.DeleteFunc(slices.Clone(p.departures), func(d schedule.Departure) bool { return d.Type.IsFault() })
	p.steps = slices.DeleteFunc(slices.Clone(p.steps), func(s *step.Step) bool { return s.Verb == step.Place })
	if len(p.departures) == len(t.Departures) && len(p.steps) == len(t.plan.steps) {
		return true
	}
	calm := c.run(p, base)
	if calm == nil {
		return false
	}
	c.compare(calm, base)
	return calm.Failure != nil && calm.Failure.ValuesOnly
}
