package engine

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/reconsim/reconsim/sim/internal/checks"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	// freeStrain is how much may happen under a fault, for each object that the steps ask for, before requests slow down.
	freeStrain = 30
	throttled  = time.Second + time.Nanosecond
)

// activity is what the scheduler knows of why things happen, and of whether they still do.
type activity struct {
	// current is the move that the operators' goroutines are reacting to.
	current *trace.Entry
	// disturbed is when the last step was made or the last fault ends, and stepped the former.
	disturbed, stepped time.Time
	// calmAt is when the last quiet period ended.
	calmAt time.Time
	// spinUntil is when a RequeueAfter is due that is too short to count as a pause.
	spinUntil time.Time
	// advanced is the virtual time that steps have let pass.
	advanced time.Duration

	// paced is set while all that happens began with a timer. timed is set from an
	// operator's waking until its first change.
	paced, timed bool
	// wasPaced is what paced was before the last pause.
	wasPaced bool
	// idleMoves counts the moves made since idleSince, the time of the last progress.
	idleSince time.Time
	idleMoves int

	// healed is set while the schedule is not asked.
	healed atomic.Bool
	// stepWaits is set while the next step waits for calm.
	stepWaits bool
	// looping is set if there is a hot loop that the user ignores.
	looping bool
	// strain counts what has happened since a fault that is still active began.
	strain int
	// dying is set until the goroutines of a killed process have had their say.
	dying       bool
	hasWebhooks bool
	performing  int
	slow        slowUpdates

	progress checks.Progress
	loops    checks.Loops
	retries  checks.Retries
}

// disturb says that a step or a fault gives the operators new work, until then.
func (r *run) disturb(until time.Time) {
	r.disturbed = later(r.disturbed, until)
	r.paced, r.idleMoves = false, 0
	r.loops.Reset()
	r.progress.Restart()
	r.retries.Disturbed(r.disturbed)
}

// beginPause ends the episode, unless the scheduler or the cluster has put off a
// part of it. Whatever comes next is then the work of a timer.
func (r *run) beginPause() {
	r.current, r.timed, r.heldUntil, r.wasPaced = nil, false, 0, r.paced
	if time.Now().Before(r.spinUntil) {
		return
	}
	r.loops.Paused()
	if r.empty() && !r.builtinsBusy() && !r.reconciling() {
		r.paced = true
		r.loops.Reset()
	}
}

// noteThrottling keeps a client's rate limiter from passing for a timer. The next request
// of a client that has used up its burst waits about as long again.
func (r *run) noteThrottling(p *process) {
	if wait := p.Throttled(); wait > 0 {
		r.timed, r.paced = false, r.paced && r.wasPaced
		r.spinUntil = later(r.spinUntil, time.Now().Add(wait+throttled))
	}
}

func (r *run) reconciling() bool {
	for _, o := range r.operators {
		if p := o.current.Load(); p != nil && len(p.inFlight) > 0 {
			return true
		}
	}
	return false
}

// excuseLoops keeps the hot-loop check from counting what a fault is behind. A
// controller whose cache still has a deleted owner, for one, rightly makes its
// children again as fast as the garbage collector removes them.
func (r *run) excuseLoops() {
	now := time.Now()
	if now.Before(r.disturbed) || r.made < r.heldUntil || slices.ContainsFunc(r.running(), func(p *process) bool { return p.reconnecting(now) }) {
		r.loops.Reset()
		r.strain++
	} else {
		r.strain = 0
	}
}

// latency is how long a request takes. A cluster throttles a client that keeps it
// busy, which here also bounds the moves that a loop can make while it is excused.
func (r *run) latency() time.Duration {
	excess := r.strain - freeStrain*(1+r.loops.Appetite())
	switch {
	case r.looping:
		return throttled
	case excess > 0:
		return min(r.Timing.Latency<<min(excess/2, 20), throttled)
	default:
		return r.Timing.Latency
	}
}

// reportLoop takes the result of the hot-loop check. A loop that the user
// ignores is treated like a heartbeat.
func (r *run) reportLoop(f *checks.Failure) {
	if f == nil {
		return
	}
	if r.report(f); !r.over {
		r.looping, r.paced = true, true
		r.loops.Reset()
	}
}
