package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/checks"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	// After this many moves that led nowhere, the rest of a quiet period is taken
	// to hold more of the same. A check that then fails is given the patient number.
	hastyIdleMoves   = 2_000
	patientIdleMoves = 100_000
	// patience is how many quiet periods a check that fails waits for a pending timer.
	patience = 3

	// reconnectTime outlasts an informer's longest backoff, and startTime a manager's wait for its caches.
	reconnectTime = 70 * time.Second
	startTime     = 10 * time.Minute
	// stuckTime is how long a reconcile may take with no fault to hold it up.
	stuckTime = time.Hour
	// crashLoopExits is the number of exits in a row after which an operator is not waited for.
	crashLoopExits = 4
	// restLimit is the virtual time after which a wait for rest is given up.
	restLimit = 7 * 24 * time.Hour
)

// quietSince is when anything last happened that counts.
func (r *run) quietSince() time.Time { return later(r.progress.Last, r.disturbed) }

// rest waits for rest, and reports whether the run is still on.
func (r *run) rest(quiet time.Duration) bool { return r.until(r.resting(quiet)) }

func (r *run) resting(quiet time.Duration) goal {
	began := time.Now()
	return func(now time.Time, idle bool) (bool, time.Time) {
		if now.Sub(began) > restLimit {
			r.end(Result{Unfinished: fmt.Errorf("the cluster was still not at rest after %s of virtual time; the last change was to %s",
				restLimit, r.lastChanged())})
		}
		calmAt, tired := r.quietSince().Add(quiet), r.idleMoves > r.idleMoveLimit()
		// Failures begun after this are not for want of time.
		if r.calmAt = calmAt; now.Before(calmAt) {
			r.calmAt = now.Add(-now.Sub(r.quietSince()) / 2)
		}
		switch {
		case now.Before(calmAt) && !tired:
			return false, calmAt
		case !idle && !r.looping, idle && r.unfinished(now, r.calmAt):
			return false, now.Add(time.Minute)
		}
		r.progress.Hasty = r.progress.Hasty || now.Before(calmAt) && !r.progress.Patient
		return true, now
	}
}

func (r *run) idleMoveLimit() int {
	limit := hastyIdleMoves
	if r.progress.Patient {
		limit = patientIdleMoves
	}
	// A resync of every object is a few moves for each, and no sign of polling.
	return limit + 50*r.ledger.Size()
}

func (r *run) lastChanged() string {
	if n := len(r.ledger.History); n > 0 {
		return r.ledger.History[n-1].Object.String()
	}
	return "nothing"
}

// unfinished reports whether something is under way that changes nothing for now.
func (r *run) unfinished(now, calmAt time.Time) bool {
	busy := !r.empty() && !r.looping || r.performing > 0 || r.builtinsBusy()
	for _, o := range r.operators {
		p := o.current.Load()
		starting := (p == nil || !p.Ready() && now.Sub(p.began) < startTime) && o.exits < crashLoopExits
		// An operator that has just exited a few times may do so again.
		suspect := p != nil && o.exits > 0 && o.exits < crashLoopExits && now.Sub(p.began) < r.Quiet
		busy = busy || starting || suspect || p != nil && (r.working(p, now, calmAt) || p.reconnecting(now))
	}
	return busy || r.retries.Pending(now, calmAt)
}

func (p *process) reconnecting(now time.Time) bool {
	return slices.ContainsFunc(p.lanes, func(l *lane) bool { return l.watch == nil && now.Sub(later(l.cutAt, l.awayUntil)) < reconnectTime })
}

// working reports whether a reconcile is in flight, other than a poll begun after calmAt.
func (r *run) working(p *process, now, calmAt time.Time) (working bool) {
	for _, reconcile := range p.inFlight {
		if now.Sub(later(reconcile.Began, r.quietSince())) > max(stuckTime, patience*r.Quiet) {
			r.report(stuck(reconcile))
		} else if !reconcile.Paced || reconcile.Began.Before(calmAt) {
			working = true
		}
	}
	return working
}

func stuck(reconcile *trace.Reconcile) *checks.Failure {
	f := &checks.Failure{
		Check: checks.StuckReconcile, Cause: reconcile.Controller, Object: subjectOf(reconcile.Key),
		Message: fmt.Sprintf("%s: the reconcile of %s never returns", reconcile.Controller, reconcile.Key),
	}
	if waiting := host.Reconciling(); len(waiting) > 0 {
		f.Message += fmt.Sprintf("; it waits in %s", waiting[0].UserFrame())
		f.Stack = waiting[0].Trimmed()
	}
	return f
}

// lastTimer returns when the last of the controllers' timers is due that has not
// run since the last progress, among those due within a while. far is set if
// there are later ones.
func (r *run) lastTimer(within time.Duration) (last time.Time, far bool) {
	for _, p := range r.running() {
		for _, key := range p.keys {
			switch {
			case key.polled.After(r.quietSince()) && key.period < r.Quiet:
			case key.latest.Sub(r.quietSince()) > within && key.period > 0:
				far = far || !key.polled.After(r.quietSince())
			default:
				last = later(last, key.latest)
			}
		}
		last = later(last, p.hidden.retryBy)
	}
	return last, far
}

// runCloseTimers lets the timers run that fall due just as the quiet period ends, and reports
// whether the run is still on. A controller that requeues after five minutes sets its timer a
// moment after its last write, and would otherwise be cut off by that moment.
func (r *run) runCloseTimers() bool {
	for range patience {
		var last time.Time
		for _, p := range r.running() {
			for _, key := range p.keys {
				polling := key.polled.After(r.quietSince()) && key.period < r.Quiet
				if key.period > 0 && !polling && key.latest.Sub(r.quietSince()) <= r.Quiet+r.Quiet/10 {
					last = later(last, key.latest)
				}
			}
		}
		// The second is for the reconcile that the timer starts.
		if last = last.Add(time.Second); !last.After(time.Now()) {
			break
		}
		if !r.wait(last) || !r.rest(r.Quiet) {
			return false
		}
	}
	return true
}

// runTimers waits until the pending timers have run, and for rest after them.
func (r *run) runTimers(within time.Duration) (far, on bool) {
	last, far := r.lastTimer(within)
	if last.After(time.Now()) {
		r.advanced += time.Until(last)
		return far, r.wait(last.Add(time.Second)) && r.rest(r.Quiet)
	}
	return far, true
}
