package loop

import (
	"runtime"
	"sync"
	"testing/synctest"
	"time"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Hooks connect a loop to what it schedules. Each is called on the scheduler's goroutine.
type Hooks struct {
	// Idle is called whenever every other goroutine has become idle.
	Idle func()
	// Gather pushes the moves that have become possible. It reports whether it has
	// also woken goroutines, which the loop then waits for.
	Gather func() (woke bool)
	// Moving is called before each move.
	Moving func()
	// Pausing is called before time jumps. It returns the latest time to jump to,
	// which is limit or earlier.
	Pausing func(now, limit time.Time) time.Time
	// Woken is called when a goroutine has ended a pause.
	Woken func()
}

// A Loop makes the moves of one run, and keeps their trace.
type Loop struct {
	Queue
	inbox
	// Began is when the run began. The trace counts from there.
	Began time.Time
	Trace []*trace.Entry
	// BreakAt counts from 1 the entry before whose move a debugger is to stop.
	BreakAt int
	// Recorded, if set, is called for each entry before it takes effect.
	Recorded func()

	hooks Hooks
	// turn is held by whoever acts as the scheduler. That gives it up while it waits.
	turn sync.Mutex
	over bool
	err  error
}

// New returns a loop whose scheduler is the calling goroutine, until that calls Close.
func New(hooks Hooks) *Loop {
	l := &Loop{hooks: hooks, Began: time.Now(), inbox: inbox{wake: make(chan struct{}, 1)}}
	l.turn.Lock()
	return l
}

// Close ends the run, and lets the goroutines that are left have that much time to end.
func (l *Loop) Close(grace time.Duration) {
	l.over = true
	l.turn.Unlock()
	time.Sleep(grace)
	synctest.Wait()
}

// Stop ends the run. Only the first reason counts, and it may be nil.
func (l *Loop) Stop(reason error) {
	if !l.over {
		l.over, l.err = true, reason
	}
}

// Over reports whether the run has ended.
func (l *Loop) Over() bool { return l.over }

// Err returns the reason for which the run was stopped.
func (l *Loop) Err() error { return l.err }

// Record adds an entry to the trace, at the present time.
func (l *Loop) Record(e *trace.Entry) *trace.Entry {
	e.At = time.Since(l.Began)
	if l.Trace = append(l.Trace, e); len(l.Trace) == l.BreakAt {
		runtime.Breakpoint() // The chosen move is next. Set breakpoints in your own code now, and continue.
	}
	if l.Recorded != nil {
		l.Recorded()
	}
	return e
}

// A Goal says whether the scheduler may stop, and if not, when to ask again at the
// latest. idle is set if no move can be made now.
type Goal = func(now time.Time, idle bool) (reached bool, askAt time.Time)

// Until makes moves until the goal is reached. It returns false if the run ends first.
func (l *Loop) Until(goal Goal) bool {
	for l.Collect() {
		now := time.Now()
		m := l.next(now)
		reached, askAt := goal(now, m == nil)
		switch {
		case l.over:
		case reached:
			return true
		case m != nil:
			l.take(m)
			l.hooks.Moving()
			m.Make()
		default:
			l.pause(now, askAt)
		}
	}
	return false
}

// When is the goal that done holds.
func When(done func() bool) Goal {
	return func(now time.Time, _ bool) (bool, time.Time) { return done(), now.Add(time.Minute) }
}

// At is the goal that the time has come, and all that was due by then is done.
func At(end time.Time) Goal {
	return func(now time.Time, idle bool) (bool, time.Time) { return now.After(end) || now.Equal(end) && idle, end }
}

// Collect waits until every goroutine is idle, and takes in what they have done. It
// reports whether the run is still on.
func (l *Loop) Collect() bool {
	for woke := true; woke && !l.over; woke = l.hooks.Gather() {
		l.Sleep(0)
		l.hooks.Idle()
		l.Drain()
		l.admit()
	}
	return !l.over
}

// Sleep lets time pass with no move made, and waits until every goroutine is idle.
func (l *Loop) Sleep(d time.Duration) {
	l.Aside(func() {
		time.Sleep(d)
		synctest.Wait()
	})
}

// pause lets time pass until a goroutine wakes the scheduler, or until the limit.
func (l *Loop) pause(now, limit time.Time) {
	if !limit.After(now) {
		limit = now.Add(time.Second)
	}
	limit = l.hooks.Pausing(now, l.firstRelease(now, limit))
	l.heldUntil = 0
	select {
	case <-l.wake:
	default:
	}
	timer, woken := time.NewTimer(limit.Sub(now)), false
	defer timer.Stop()
	l.Aside(func() {
		select {
		case <-timer.C:
		case <-l.wake:
			woken = true
		}
	})
	if woken {
		l.hooks.Woken()
	}
}

// Borrow has the calling goroutine act as the scheduler for the length of f. It is
// for a caller that cannot park: one that holds a mutex for which others wait never
// lets the bubble become idle. f may not let time pass.
func (l *Loop) Borrow(f func()) {
	l.turn.Lock()
	defer l.turn.Unlock()
	f()
}

// Aside has whoever acts as the scheduler give that up for the length of f.
func (l *Loop) Aside(f func()) {
	l.turn.Unlock()
	defer l.turn.Lock()
	f()
}
