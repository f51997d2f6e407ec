package rest

import (
	"fmt"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// longestReconcile is how long a reconcile is waited for, with no fault to hold it up.
const longestReconcile = time.Hour

// Queued takes in that a reconcile is about to begin, and sets whether it is timed.
func (p *Process) Queued(r *trace.Reconcile) {
	if timer := p.timers[keyOf(r)]; timer != nil {
		r.Paced = !time.Now().Before(timer.earliest) && (timer.period == 0 || timer.period >= shortestPoll)
	}
}

// Began takes in the start of a reconcile.
func (p *Process) Began(r *trace.Reconcile) { p.inFlight = append(p.inFlight, r) }

// InFlight returns the reconciles that have begun and not ended.
func (p *Process) InFlight() []*trace.Reconcile { return p.inFlight }

// Ended takes in the result of a reconcile, which returned at that time.
func (p *Process) Ended(r *trace.Reconcile, at time.Time) {
	p.inFlight = slices.DeleteFunc(p.inFlight, func(other *trace.Reconcile) bool { return other == r })
	what := "the reconcile of " + r.Key
	if r.Err != nil && !r.Terminal {
		p.Failed(Attempt{Who: r.Controller, What: what, Object: trace.SubjectOf(r.Key), Began: r.Began, Err: r.Err})
	} else {
		p.Succeeded(r.Controller, what)
	}
	p.setTimer(r, at)
}

func (t *Tracker) inReconcile() bool {
	for p := range t.processes {
		if len(p.inFlight) > 0 {
			return true
		}
	}
	return false
}

// reconcilesInFlight does not wait for a poll that began after the quiet period, or
// a poller that is slower than its own period would never let the cluster rest.
func reconcilesInFlight(t *Tracker, w wait) (why string) {
	for p := range t.processes {
		for _, r := range p.inFlight {
			if w.now.Sub(later(r.Began, t.QuietSince())) > max(longestReconcile, t.Patience()) {
				t.scheduler.Notice(trace.Stuck{Reconcile: r})
			} else if !r.Paced || r.Began.Before(t.overdue) {
				why = fmt.Sprintf("%s has been reconciling %s for %s", r.Controller, r.Key, phrase.Round(w.now.Sub(r.Began)))
			}
		}
	}
	return why
}
