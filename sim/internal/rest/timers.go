package rest

import (
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	// shortestPoll is the least RequeueAfter that counts as a timer. A shorter one, such
	// as a 30 that lacks its unit, feeds itself.
	shortestPoll = time.Millisecond

	// A workqueue's first retry comes after firstBackoff by default, and each later one
	// takes twice as long. An operator's own rate limiter, which cannot be seen, may
	// begin with up to slowFirstBackoff.
	firstBackoff     = 5 * time.Millisecond
	slowFirstBackoff = 10 * time.Second

	// timerSlack is the time for the reconcile that a timer starts.
	timerSlack = time.Second
)

// A timer is what a controller's last reconcile of one key asked for.
type timer struct {
	// earliest and latest bound when it is due.
	earliest, latest time.Time
	// period is the RequeueAfter, and backoffs counts the retries in a row.
	period   time.Duration
	backoffs int
	// ran is when a timer last brought a reconcile of the key about.
	ran time.Time
	// stride is set if the reconcile made progress and returned Requeue. A controller that does
	// one thing in each pass gets on by that alone, although its queue backs off as for errors.
	stride bool
}

func keyOf(r *trace.Reconcile) string { return r.Controller + " " + r.Key }

func (p *Process) setTimer(r *trace.Reconcile, ended time.Time) {
	next := &timer{}
	if last := p.timers[keyOf(r)]; last != nil {
		next.backoffs, next.ran = last.backoffs, last.ran
	}
	if r.Paced {
		next.ran = r.Began
	}
	switch {
	case r.Err != nil && !r.Terminal || r.Err == nil && r.RequeueAfter <= 0 && r.Requeue:
		next.earliest, next.latest = ended.Add(firstBackoff), ended.Add(min(slowFirstBackoff<<min(next.backoffs, 10), longestBackoff))
		next.backoffs++
		next.stride = r.Err == nil && !p.tracker.progress.last.Before(r.Began)
	case r.Err == nil && r.RequeueAfter > 0:
		next.period, next.backoffs = r.RequeueAfter, 0
		next.earliest, next.latest = ended.Add(next.period), ended.Add(next.period)
		if next.period < shortestPoll {
			p.tracker.pacing.spinUntil = next.latest
		}
	default:
		delete(p.timers, keyOf(r))
		return
	}
	p.timers[keyOf(r)] = next
}

// polls reports whether a timer has already run in this quiet period, to no effect.
func (t *Tracker) polls(timer *timer) bool {
	return timer.ran.After(t.QuietSince()) && timer.period < t.quiet
}

// dueTimers waits for a RequeueAfter that falls due as the quiet period ends. A
// controller that requeues after five minutes sets its timer a moment after its last
// write, and would otherwise be cut off by that moment.
func dueTimers(t *Tracker, w wait) string {
	var due []string
	for p := range t.processes {
		for key, timer := range p.timers {
			if timer.period > 0 && !t.polls(timer) && timer.latest.Sub(t.QuietSince()) <= w.quiet+w.quiet/10 && w.now.Before(timer.latest.Add(timerSlack)) {
				due = append(due, key)
			}
		}
	}
	if len(due) == 0 {
		return ""
	}
	return "the timer of " + slices.Min(due) + " is about to run"
}

// nextStride returns when the strides that are yet to come will have been made, or zero if there are none.
func (t *Tracker) nextStride() (at time.Time) {
	for p := range t.processes {
		for _, timer := range p.timers {
			if timer.stride && timer.latest.After(time.Now()) {
				at = later(at, timer.latest.Add(timerSlack))
			}
		}
	}
	return at
}

// TimersRun returns when the controllers' timers will have run, of those that are due
// within that long of the last progress. far is set if there are later ones.
func (t *Tracker) TimersRun(within time.Duration) (at time.Time, far bool) {
	for p := range t.processes {
		for _, timer := range p.timers {
			switch {
			case t.polls(timer):
			case timer.latest.Sub(t.QuietSince()) > within && timer.period > 0:
				far = far || !timer.ran.After(t.QuietSince())
			case timer.latest.After(time.Now()):
				at = later(at, timer.latest.Add(timerSlack))
			}
		}
	}
	return at, far
}
