package engine

import (
	"context"
	"errors"
	"time"

	"github.com/reconsim/reconsim/internal/exact/seeded"
	"github.com/reconsim/reconsim/sim/internal/bubble"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/rest"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/world"
)

type run struct {
	*world.World
	setup   *Setup
	plan    plan.Plan
	faults  *fault.Injector
	checks  check.Suite
	view    check.View
	outcome *check.Outcome
	user    user
	// guest is nil unless the user is a test suite.
	guest *Guest

	// campaign is the campaign's context, whose channel nothing here may wait on.
	campaign context.Context
	bubble   *bubble.Bubble
	abort    context.CancelFunc
	// tend is nil for a guest, and idles counts the pauses between its calls.
	tend  func()
	idles int
}

// tendEvery is so many pauses that most runs have ended before.
const tendEvery = 1024

// Run makes one run. yardstick may be nil. If the run hangs, the outcome is
// unfinished with a *bubble.Hang. The caller has called host.Prepare, and makes no
// other run meanwhile. A long run calls tend now and then, while all else is idle.
func Run(ctx context.Context, setup *Setup, p plan.Plan, yardstick *check.Yardstick, tend func()) *check.Outcome {
	defer seeded.Begin()()
	r, leave := newRun(ctx, setup, p, yardstick)
	defer leave()
	r.tend = tend
	if hang := bubble.Run(ctx.Done(), r.live, func() { r.abort() }); hang != nil {
		return &check.Outcome{Plan: p, Unfinished: hang}
	}
	return r.finish()
}

func newRun(ctx context.Context, setup *Setup, p plan.Plan, yardstick *check.Yardstick) (r *run, leave func()) {
	r = &run{setup: setup, plan: p, checks: setup.Suite(p.Off), outcome: &check.Outcome{Plan: p}, campaign: ctx, user: user{acted: -1}}
	r.World, leave = world.New(&setup.Config,
		world.Options{Seed: p.Seed, Latency: p.Timing.Latency, Inline: p.Inline, Verbose: p.Record.Verbose || setup.Watch != nil, Twist: p.Twist},
		world.Hooks{
			Idle: r.idle, Notice: r.notice, Stored: r.stored, Requested: r.requested,
			Offered: r.offered, Gathered: func() bool { return r.faults.FirePlaced() },
		})
	r.view = check.View{Settings: &setup.Settings, Run: reader{r}, Ledger: &r.Ledger, Outcome: r.outcome, Yardstick: yardstick}
	return r, leave
}

func (r *run) live(b *bubble.Bubble) {
	seeded.Reseed(r.Seed)
	host.Reseed(r.Seed)
	time.Sleep(time.Until(r.begin()))
	r.bubble = b
	r.build(scheduleOf(r.plan))
	r.BreakAt, r.Recorded = r.plan.Record.BreakAt, r.show
	r.show()
	defer r.End(r.abort) // This also runs when the user's code has ended the scheduler's goroutine.
	if r.setup.BeforeRun != nil {
		r.Guard("BeforeRun or an external's Reset", r.setup.BeforeRun)
	}
	r.Pass(schedule.Point{Class: schedule.Setup, Name: schedule.AtSetup})
	if r.inherits() {
		r.inherit()
	}
	r.Start()
	if r.makeSteps() {
		r.conclude()
	}
}

func (r *run) build(s *schedule.Schedule) {
	ctx, abort := context.WithCancel(context.WithoutCancel(r.campaign))
	r.abort = abort
	r.Build(ctx)
	r.view.Rest, r.user.actedAt = r.Rest, r.Began
	r.faults = fault.NewInjector(r.World, s, r.plan.Timing, r.setup.Reactors)
	if r.plan.Record.Points {
		r.faults.Visited = func(p schedule.Point, nth int) {
			r.outcome.Points = append(r.outcome.Points, schedule.Visit{Point: p, Nth: nth, Step: r.user.acted, Since: time.Since(r.user.actedAt)})
		}
	}
}

func scheduleOf(p plan.Plan) *schedule.Schedule {
	if p.Draw == nil {
		return schedule.Scripted(p.Departures, fault.Reactor)
	}
	return schedule.Seeded(p.Seed, fault.OddsOf(p.Draw.Faults), &p.Draw.Survey, time.Now)
}

func (r *run) idle() {
	r.bubble.Beat()
	if r.idles++; r.idles%tendEvery == 0 && r.tend != nil {
		r.tend()
	}
	seeded.Reseed(schedule.Mix(r.Seed, uint64(r.Made())))
	if r.Context().Err() != nil || r.Made()%16 == 0 && r.campaign.Err() != nil {
		r.Stop(&rest.Unfinished{What: "the run was abandoned"})
	}
}

func (r *run) show() {
	if r.setup.Watch != nil {
		r.setup.Watch(r.soFar())
	}
}

// soFar returns the outcome with the departures and the moves that have been made.
func (r *run) soFar() *check.Outcome {
	o := r.outcome
	o.Plan.Draw, o.Plan.Departures, o.Plan.Record = nil, r.faults.Schedule.Made(), plan.Record{}
	o.Trace, o.History = r.Trace, r.Ledger.History
	return o
}

// finish completes the outcome. That holds no pointer into the run, which would keep its whole cluster alive.
func (r *run) finish() *check.Outcome {
	o := r.soFar()
	if unfinished := (*rest.Unfinished)(nil); errors.As(r.Err(), &unfinished) {
		o.Unfinished = unfinished
	} else if o.Err = r.Err(); !r.Over() {
		// Nothing else lets the bubble deadlock under the scheduler.
		o.Unfinished = errors.New("a condition, a reactor or BeforeRun blocks for ever; they must return without waiting for an operator")
	}
	o.Unhooked, o.Remarks = r.Unhooked, r.Remarks()
	o.Enabled, o.Fired, o.Heartbeats = r.faults.Schedule.Enabled(), r.faults.Fired, r.Rest.Heartbeats()
	return o
}
