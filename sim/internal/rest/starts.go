package rest

import (
	"fmt"
	"time"

	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	// An operator that exits is started again as by a kubelet.
	firstRestartDelay = time.Second
	maxRestartDelay   = 5 * time.Minute
	// steadyAfter is how long a process has to live for its earlier exits to be forgotten.
	steadyAfter = 10 * time.Minute
	// crashLoopExits is the number of exits in a row after which an operator is not waited for.
	crashLoopExits = 4
	// longestStart outlasts a manager's wait for its caches.
	longestStart = 10 * time.Minute
)

// A Replica is one place in which an operator runs, across its starts.
type Replica struct {
	tracker *Tracker
	name    string
	// process is nil while the replica is down.
	process *Process
	// exits counts those in a row that no disturbance caused, and lastExit is the error of the last.
	exits    int
	lastExit error
}

// A Process is one start of a replica.
type Process struct {
	tracker *Tracker
	name    string
	began   time.Time
	ready   func() bool

	informers []*Informer
	inFlight  []*trace.Reconcile
	timers    map[string]*timer
}

// AddReplica adds one that has yet to start.
func (t *Tracker) AddReplica(name string) *Replica {
	r := &Replica{tracker: t, name: name}
	t.replicas = append(t.replicas, r)
	return r
}

// Started takes in a start. ready reports whether the process has filled its caches.
func (r *Replica) Started(ready func() bool) *Process {
	r.process = &Process{tracker: r.tracker, name: r.name, began: time.Now(), ready: ready, timers: map[string]*timer{}}
	return r.process
}

// Exited takes in that the process has ended by itself, and returns how long it stays down.
func (r *Replica) Exited(err error) time.Duration {
	if began := r.process.began; time.Since(began) > steadyAfter || began.Before(r.tracker.disturbed) {
		r.exits = 0
	}
	r.exits, r.lastExit = r.exits+1, err
	return min(firstRestartDelay<<min(2*(r.exits-1), 10), maxRestartDelay)
}

// Forgive forgets the exits so far.
func (r *Replica) Forgive() { r.exits = 0 }

// BackingOff reports whether the last process ended by itself.
func (r *Replica) BackingOff() bool { return r.exits > 0 }

// Stopped takes in the end of the process, whose work is no longer pending.
func (r *Replica) Stopped() {
	r.tracker.retries.forget(r.process)
	r.process = nil
}

func startingOperators(t *Tracker, w wait) string {
	for _, r := range t.replicas {
		switch p := r.process; {
		case r.exits >= crashLoopExits:
		case p == nil:
			return r.name + " is down"
		case !p.ready() && w.now.Sub(p.began) < longestStart:
			return r.name + " is starting"
		case r.exits > 0 && w.now.Sub(p.began) < t.quiet:
			return fmt.Sprintf("%s has exited %s, and may do so again", r.name, phrase.Count(r.exits, "time"))
		}
	}
	return ""
}

// A CrashLoop is an operator that exits each time that it is started.
type CrashLoop struct {
	Operator string
	// Err is that of the last exit. It may be nil.
	Err error
}

// CrashLoops returns the operators that are no longer waited for.
func (t *Tracker) CrashLoops() []CrashLoop {
	var loops []CrashLoop
	for _, r := range t.replicas {
		if r.exits >= crashLoopExits {
			loops = append(loops, CrashLoop{r.name, r.lastExit})
		}
	}
	return loops
}
