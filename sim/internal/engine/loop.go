package engine

import (
	"context"
	"errors"
	"fmt"
	"testing/synctest"
	"time"

	"github.com/reconsim/reconsim/internal/exact/seeded"
	"github.com/reconsim/reconsim/sim/internal/schedule"
)

// A run may make baseMoves, and more for each change that leads somewhere, as far
// as the steps ask for work.
const (
	baseMoves    = 300_000
	movesPerWork = 2_000
	// movesPerHour is added for the virtual time that steps let pass.
	movesPerHour = 50_000
)

// A goal says whether the scheduler may stop, and if not, when to ask again at
// the latest. idle is set if no move can be made now.
type goal func(now time.Time, idle bool) (reached bool, askAt time.Time)

// until makes moves until the goal is reached. It returns false if the run ends first.
func (r *run) until(reached goal) bool {
	for r.collect() {
		now := time.Now()
		m := r.next(now)
		done, askAt := reached(now, m == nil)
		switch {
		case r.over:
		case done:
			return true
		case m != nil:
			r.make(m)
		default:
			r.pause(now, askAt)
		}
	}
	return false
}

// collect waits until every goroutine is idle, and takes in what they have done.
func (r *run) collect() bool {
	for settled := false; !settled && !r.over; settled = !r.firePlaced() {
		synctest.Wait()
		r.bubble.Beat()
		seeded.Reseed(schedule.Mix(r.Seed, uint64(r.made)))
		wasDying := r.dying
		r.drain()
		r.dying = r.dying && !wasDying
		r.admitArrivals()
		for _, o := range r.operators {
			r.tend(o)
		}
		r.offerBuiltins()
		r.checkBudget()
	}
	return !r.over
}

func (r *run) checkBudget() {
	budget := baseMoves + movesPerWork*r.loops.Appetite() + int(r.advanced.Hours()*movesPerHour)
	switch {
	case r.ctx.Err() != nil:
		r.end(Result{Unfinished: errors.New("the run was abandoned")})
	case r.made%16 == 0 && r.outer.Err() != nil:
		r.end(Result{Unfinished: context.Canceled})
	case r.made > budget:
		r.end(Result{Unfinished: fmt.Errorf("the run made %d moves without coming to its end; the last was %q", budget, r.Trace[len(r.Trace)-1].Name)})
	}
}

func (r *run) make(m *move) {
	r.take(m)
	if r.progress.Last.Equal(r.idleSince) {
		r.idleMoves++
	} else {
		r.idleSince, r.idleMoves = r.progress.Last, 0
	}
	for _, d := range m.strikes {
		r.strike(m, d)
	}
	if m.process == nil || !m.process.Dead() {
		m.make()
	}
}

// pause lets time pass until something stirs, or until the limit.
func (r *run) pause(now, limit time.Time) {
	if !limit.After(now) {
		limit = now.Add(time.Second)
	}
	limit = r.release(now, limit)
	if !r.syncing {
		if at, ok := r.timers.NextWake(); ok && at.After(now) && at.Before(limit) {
			limit = at
		}
	}
	for _, o := range r.operators {
		if o.current.Load() == nil && o.restartAt.Before(limit) {
			limit = o.restartAt
		}
	}
	r.beginPause()
	select {
	case <-r.wake:
	default:
	}
	timer := time.NewTimer(limit.Sub(now))
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-r.wake:
		r.timed = true
	}
}

// decide asks the schedule about a point, and sets the move up accordingly.
func (r *run) decide(m *move, p schedule.Point) (nth int) {
	if r.healed.Load() {
		return 0
	}
	p.StepWaits = r.stepWaits
	if r.Undisturbed {
		r.Survey.Add(p)
	}
	decision := r.Schedule.Decide(p)
	for _, d := range decision.Departures {
		r.depart(m, d)
	}
	return decision.Nth
}

// depart carries out a departure that holds a move, and leaves the others for when it is made.
func (r *run) depart(m *move, d *schedule.Departure) {
	switch d.Type {
	case schedule.Step:
		r.stepWaits = false
	case schedule.Delay, schedule.Lag, schedule.Slow:
		r.delay(m, d)
	default:
		m.strikes = append(m.strikes, d)
	}
}

// offer makes a move possible.
func (r *run) offer(m *move, p schedule.Point) {
	r.decide(m, p)
	r.push(m)
}

// perform calls work, and then done on the scheduler's goroutine. Where work may
// run a webhook, which may wait for the cluster, it gets a goroutine of its own.
func (r *run) perform(aside bool, work, done func()) {
	if !aside && !r.hasWebhooks {
		work()
		r.drain()
		done()
		return
	}
	r.performing++
	go func() {
		defer r.post(func() {
			r.performing--
			done()
		})
		work()
	}()
}
