package engine

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/bubble"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/loop"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// guestChecks are those that need no step, no condition and no other run.
var guestChecks = []check.Name{check.HotLoop, check.ErrorLoop, check.Panic, check.CacheMutation, check.MissedWakeup}

// longestWait bounds a wait for rest or for timers, in entries of the trace. What earlier
// specs have left behind may keep the operators busy for ever.
const longestWait = 20_000

// A Guest is a run with no steps. Its user is a test suite, which brings its own operators
// and goes on whatever fails. Its methods are for the suite's goroutines.
type Guest struct {
	run *run
	GuestHooks
	// errands wait for the scheduler.
	errands []func()
	// limit, if set, is when a wait for rest is given up. The leftovers of one spec may never rest.
	limit time.Time
	// restless is set if the last such wait was.
	restless bool
	// lastEntry is where in the trace the present wait is given up. GaveUp is set once one has been.
	lastEntry int
	GaveUp    bool
	over      chan struct{}
}

// GuestHooks are called by whoever acts as the scheduler.
type GuestHooks struct {
	Failed func(*check.Failure)
	// Rename is shown each move before the schedule is, and Visited each point at which that is asked.
	Rename  func(*world.Move)
	Visited func(schedule.Point, int)
	// Broken is called if the run cannot go on.
	Broken func(error)
}

// A Patience says how long to wait for the operators.
type Patience struct {
	// Quiet is how long nothing must change, and Limit, if set, the longest wait in all.
	Quiet, Limit time.Duration
	// Timers also waits until the controllers' timers have run.
	Timers bool
}

// Host starts a guest in the caller's bubble. A process has one at a time.
func Host(setup *Setup, p plan.Plan, b *bubble.Bubble, hooks GuestHooks) *Guest {
	for _, name := range check.Names() {
		if !slices.Contains(guestChecks, name) {
			p.Off = append(p.Off, string(name))
		}
	}
	g := &Guest{GuestHooks: hooks, over: make(chan struct{})}
	r, leave := newRun(context.Background(), setup, p, nil)
	g.run, r.guest, r.bubble = r, g, b
	r.build(schedule.Scripted(nil, fault.Reactor))
	r.faults.Visited = g.Visited
	go func() {
		defer close(g.over)
		defer leave()
		g.schedule()
		if err := r.Err(); err != nil {
			g.Broken(err)
		}
		r.End(r.abort)
	}()
	return g
}

func (g *Guest) schedule() {
	r, allowed := g.run, time.Now()
	for r.Until(loop.When(func() bool {
		r.Rest.Allow(time.Since(allowed))
		allowed = time.Now()
		return len(g.errands) > 0
	})) {
		errand := g.errands[0]
		g.errands = g.errands[1:]
		errand()
	}
}

// do has the scheduler call f, which may let time pass, and waits for that.
func (g *Guest) do(f func()) {
	done := make(chan struct{})
	g.run.Post(func() { g.errands = append(g.errands, func() { defer close(done); f() }) })
	select {
	case <-done:
	case <-g.over:
	}
}

// Leave ends the run.
func (g *Guest) Leave() {
	g.do(func() { g.run.Stop(nil) })
	<-g.over
}

// World returns the cluster. What is the scheduler's in it needs [loop.Loop.Borrow].
func (g *Guest) World() *world.World { return g.run.World }

// Follow ends the faults under way, and has a schedule decide from now on.
func (g *Guest) Follow(s *schedule.Schedule) {
	g.run.Borrow(func() {
		g.run.faults.Heal()()
		g.run.faults.Schedule = s
	})
}

// Sign makes a write of the suite a step of the user's, with an entry in the trace.
func (g *Guest) Sign(q *apiserver.Request) {
	r := g.run
	r.Borrow(func() {
		s := &step.Step{Verb: step.Do, Index: -1, Name: q.Verb + " " + q.GVR.Resource}
		entry := r.Begin(&trace.Entry{Kind: trace.Step, Name: s.Name, Actor: "test", Lane: "test", Step: s, Tell: tellWrite})
		q.By.Tag = world.Writer("", trace.Writer{Role: trace.ByUser, Name: "the test"}, entry).Tag
		r.faults.Stepped()
	})
}

func tellWrite(e *trace.Entry) string {
	switch len(e.Changes) {
	case 0:
		return "tries to " + e.Step.Name + ", which changes nothing"
	case 1:
		return phrase.Change(e.Changes[0]) + phrase.NewSpec(e.Changes[0])
	}
	return phrase.Change(e.Changes[0]) + ", and changes " + phrase.Count(len(e.Changes)-1, "more object")
}

// Await waits for rest while faults go on.
func (g *Guest) Await(p Patience) { g.do(func() { g.await(p) }) }

// Recover heals the faults, and waits for rest.
func (g *Guest) Recover(p Patience) {
	g.do(func() {
		defer g.run.faults.Heal()()
		g.await(p)
	})
}

func (g *Guest) await(p Patience) {
	if g.restless {
		p.Limit = min(p.Limit, 2*p.Quiet) // Leftovers would have every later spec wait in vain too.
	}
	if g.limit = (time.Time{}); p.Limit > 0 {
		g.limit = time.Now().Add(p.Limit)
	}
	g.lastEntry = len(g.run.Trace) + longestWait
	if g.GaveUp {
		g.lastEntry = len(g.run.Trace) + longestWait/10
	}
	if g.run.rest(p.Quiet) && p.Timers {
		g.run.runTimers()
	}
	g.restless = p.Limit > 0 && !time.Now().Before(g.limit)
}

// bounded makes a wait end at the guest's limits.
func (g *Guest) bounded(goal loop.Goal) loop.Goal {
	if g == nil {
		return goal
	}
	return func(now time.Time, idle bool) (bool, time.Time) {
		reached, askAt := goal(now, idle)
		if !reached && len(g.run.Trace) > g.lastEntry {
			g.GaveUp, reached = true, true
		}
		if g.limit.IsZero() {
			return reached, askAt
		}
		if askAt.After(g.limit) {
			askAt = g.limit
		}
		return reached || !now.Before(g.limit), askAt
	}
}

// Judge is Recover, and then the checks at rest and a resync. With p.Timers, what is
// wrong at rest is believed only after a long wait.
func (g *Guest) Judge(p Patience) {
	g.do(func() {
		r := g.run
		defer r.faults.Heal()()
		g.await(p)
		failures := r.checks.AtRest(&r.view)
		if p.Timers && len(r.Trace) > g.lastEntry {
			failures = nil // The operators are not at rest.
		}
		if p.Timers && len(failures) > 0 && r.linger(r.Rest.Patience()) {
			failures = r.checks.AtRest(&r.view)
		}
		r.InspectCaches()
		r.report(failures)
		if p.Limit > 0 {
			g.limit = time.Now().Add(p.Quiet)
		}
		if len(r.Trace) <= g.lastEntry { // Otherwise the operators may be about to do what a resync would make them.
			g.lastEntry = math.MaxInt
			r.probe(check.ResyncProbe, r.resyncAll)
		}
	})
}

// Busy reports whether a controller has a timer that is yet to run.
func (g *Guest) Busy() (busy bool) {
	g.run.Borrow(func() {
		at, far := g.run.Rest.TimersRun(timerHorizon)
		busy = far || !at.IsZero()
	})
	return busy
}
