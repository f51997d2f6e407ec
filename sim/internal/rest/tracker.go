package rest

import (
	"time"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A Scheduler is what a tracker needs of the run. Its methods are called on the scheduler's goroutine.
type Scheduler interface {
	// Waiting names a move that has yet to be made, if there is one.
	Waiting() (move string, ok bool)
	// Holding reports whether some move is letting others go first.
	Holding() bool
	// Serving reports whether a webhook or an external service is at work on a call.
	Serving() bool
	// BuiltinsBusy reports whether a built-in controller has a lasting change ahead.
	BuiltinsBusy() bool
	// Notice tells of work that the tracker no longer waits for.
	Notice(trace.Fact)
	// Stop ends the run.
	Stop(error)
}

// A Tracker follows the pending work of one run.
type Tracker struct {
	scheduler Scheduler
	ledger    *state.Ledger
	// quiet is the quiet period that the user has set.
	quiet time.Duration
	// disturbed is when the last step was made, or the last fault ends.
	disturbed time.Time
	// overdue is when the last wait had lasted its quiet period. What begins later and
	// fails does not fail for want of time.
	overdue time.Time

	replicas []*Replica
	// vacancies holds, for each Lease whose holder has ended, until when a new leader is waited for.
	vacancies map[string]time.Time

	progress progress
	pacing   pacing
	retries  retries
	loops    loops
	budget   budget
}

// NewTracker returns the tracker of a run that begins now.
func NewTracker(scheduler Scheduler, ledger *state.Ledger, quiet time.Duration) *Tracker {
	now := time.Now()
	return &Tracker{scheduler: scheduler, ledger: ledger, quiet: quiet, disturbed: now, progress: progress{last: now}, retries: retries{}}
}

// QuietSince is when anything last happened that counts. While a fault lasts, that is in the future.
func (t *Tracker) QuietSince() time.Time { return later(t.progress.last, t.disturbed) }

// Disturb says that a step or a fault gives the operators new work, until then.
func (t *Tracker) Disturb(until time.Time) {
	t.disturbed = later(t.disturbed, until)
	t.pacing.timed, t.progress.idleMoves = false, 0
	t.loops.burst = burst{}
	t.progress.restart()
}

// Moving is called before each move.
func (t *Tracker) Moving() {
	t.progress.moving()
	t.spendMove()
}

// Changed takes in a stored change, which the ledger already has.
func (t *Tracker) Changed(c *trace.Change) {
	if c.By.Role == trace.ByUser || c.By.Role == trace.ByFault {
		t.Disturb(time.Now())
	}
	byTimer := t.pacing.byTimer(c)
	t.progress.change(c, t.pacing.timed || byTimer)
	if c.By.Role == trace.ByUser {
		t.loops.demand += 1 + demandOf(c)
		return
	}
	t.excuseLoops()
	t.endless(t.loops.change(c, byTimer, t.ledger.Size()))
}

// ChangedOutside takes in a call of an external service, whose effect cannot be seen.
func (t *Tracker) ChangedOutside() {
	if !t.pacing.timed {
		t.progress.last = time.Now()
	}
}

// Reconciling takes in the start of a reconcile.
func (t *Tracker) Reconciling(name string, reconcile *trace.Reconcile) {
	t.count(name, trace.SubjectOf(reconcile.Key), reconcile, loopCalls)
}

// Called takes in a request. reconcile, which may be nil, is what it belongs to.
func (t *Tracker) Called(name string, object trace.Ref, reconcile *trace.Reconcile) {
	if t.inReconcile() {
		t.count(name, object, reconcile, loopCallsInPasses)
	} else {
		t.count(name, object, reconcile, loopCalls)
	}
}

func (t *Tracker) count(name string, object trace.Ref, reconcile *trace.Reconcile, limit int) {
	if reconcile == nil || !reconcile.Paced {
		t.excuseLoops()
		t.endless(t.loops.call(name, object, limit+workFactor*t.ledger.Size()))
	}
}

func (t *Tracker) processes(yield func(*Process) bool) {
	for _, r := range t.replicas {
		if r.process != nil && !yield(r.process) {
			return
		}
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
