package rest

import (
	"time"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// pacing tells timed work from work that feeds itself.
type pacing struct {
	// timed is set while all that happens began with a timer.
	timed bool
	// wasTimed is what timed was before the last pause.
	wasTimed bool
	// woken is set from an operator's waking until its first change. It stands in for
	// trace.Reconcile.Paced where reconciles cannot be seen.
	woken bool
	// spinUntil is when a wait ends that is no pause: a very short RequeueAfter, or that for a rate limiter.
	spinUntil time.Time
}

// Pausing is called before time jumps. That ends the burst, unless the scheduler or
// the cluster has put off a part of it. Whatever comes next is then timed.
func (t *Tracker) Pausing() {
	t.pacing.woken, t.pacing.wasTimed = false, t.pacing.timed
	if time.Now().Before(t.pacing.spinUntil) {
		return
	}
	t.loops.calls = nil
	if _, waiting := t.scheduler.Waiting(); !waiting && !t.scheduler.BuiltinsBusy() && !t.inReconcile() {
		t.pacing.timed, t.loops.burst = true, burst{}
	}
}

// Woken says that a goroutine has ended a pause, so a timer of its own has run.
func (t *Tracker) Woken() { t.pacing.woken = true }

// Throttled says that a request has waited that long in its client's rate limiter, which is
// no timer. The next request of a client that has used up its burst waits about as long again.
func (t *Tracker) Throttled(waited time.Duration) {
	t.pacing.woken, t.pacing.timed = false, t.pacing.timed && t.pacing.wasTimed
	t.pacing.spinUntil = later(t.pacing.spinUntil, time.Now().Add(waited+time.Second))
}

// Spinning reports whether a RequeueAfter that is too short to be a pause has just run.
func (t *Tracker) Spinning() bool { return !time.Now().After(t.pacing.spinUntil.Add(shortestPoll)) }

// byTimer reports whether a timer of the operator was right behind a change.
func (p *pacing) byTimer(c *trace.Change) bool {
	timed := p.woken && c.By.Role == trace.ByOperator
	if c.By.Reconcile != nil {
		timed = c.By.Reconcile.Paced
	}
	p.woken = p.woken && !timed
	return timed
}
