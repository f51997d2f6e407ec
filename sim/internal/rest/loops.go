package rest

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// The limits of one burst. Each grows with the work that the burst shows.
const (
	// An object with up to ordinaryWrites changes is work. What others have beyond
	// that is excess, and may be workFactor times the work.
	ordinaryWrites = 20
	workFactor     = 4
	// loopWrites is the least that one object needs to be called a loop.
	loopWrites = 60
	// loopChurn is that for objects made and removed again, and loopCreates for
	// reconciles that create. A plain process shows no reconciles, so each of its
	// creates counts as a fraction of one.
	loopChurn           = 60
	loopCreates         = 150
	createsPerReconcile = 8
	loopCalls           = 300
	// loopCallsInPasses is for requests while a reconcile is under way. One may read
	// its settings afresh at each use, and reconciles that repeat are counted by themselves.
	loopCallsInPasses = 3000
	// loopReorders is how many writes in a row, each only reordering, make a loop. Such
	// a loop may end by chance long before loopWrites: a small map often gives the same order twice.
	loopReorders = 3
)

// loops notices work that feeds itself.
type loops struct {
	burst
	// demand is how many objects the user's steps may rightly lead to.
	demand int
	// endless is set once there has been a loop. It is then treated like a heartbeat.
	endless bool
	// excused counts what has happened under the fault that is now active.
	excused int
}

type burst struct {
	objects map[trace.Ref]*written
	calls   map[string]int
	changes []*trace.Change

	work, excess, timed int
	creates, churn      int
	peak                int
	lastCreator         *trace.Reconcile
}

type written struct {
	count   int
	created bool
	last    *trace.Reconcile
	// latest are its changes, the newest first.
	latest [loopReorders]*trace.Change
}

// endless takes a loop, or nil.
func (t *Tracker) endless(found *trace.Loop) {
	if found != nil {
		found.Changes = t.loops.changes
		t.scheduler.Notice(*found)
		t.loops.endless, t.pacing.timed, t.loops.burst = true, true, burst{}
	}
}

// excuseLoops keeps what a fault is behind from being counted. A controller whose
// cache still has a deleted owner, for one, rightly makes its children again as fast
// as the garbage collector removes them.
func (t *Tracker) excuseLoops() {
	now := time.Now()
	if _, lost := t.lostInformer(now); lost != nil || now.Before(t.disturbed) || t.scheduler.Holding() {
		t.loops.burst = burst{}
		t.loops.excused++
	} else {
		t.loops.excused = 0
	}
}

// change counts a change to a cluster with that many objects.
func (l *loops) change(c *trace.Change, byTimer bool, objects int) *trace.Loop {
	if byTimer {
		l.timed++
	}
	l.changes, l.peak = append(l.changes, c), max(l.peak, objects)
	if restartsContainer(c) {
		l.forgetWrites()
	}
	w := l.count(c)
	slack := workFactor * (l.demand + l.timed)
	switch {
	case w.count > loopWrites && l.excess > workFactor*l.work+slack:
		return &trace.Loop{How: trace.Rewrites, Object: c.Object}
	case l.churn > loopChurn+workFactor*l.peak+slack:
		return &trace.Loop{How: trace.Replaces, Object: c.Object}
	case l.creates/createsPerReconcile > loopCreates+slack:
		return &trace.Loop{How: trace.Creates, Object: c.Object}
	case !byTimer && w.onlyReordered():
		return &trace.Loop{How: trace.Reorders, Object: c.Object}
	}
	return nil
}

// restartsContainer reports whether a change comes of the kubelet's backoff, which is a timer.
func restartsContainer(c *trace.Change) bool {
	was, _ := c.Old.(*corev1.Pod)
	is, _ := c.New.(*corev1.Pod)
	return was != nil && is != nil && c.By.Role == trace.ByCluster && len(was.Status.ContainerStatuses) > 0 && len(is.Status.ContainerStatuses) > 0 &&
		is.Status.ContainerStatuses[0].RestartCount > was.Status.ContainerStatuses[0].RestartCount
}

// forgetWrites keeps the count of what was made and removed, since an operator may replace failing Pods without end.
func (l *loops) forgetWrites() {
	l.work, l.excess = 0, 0
	for _, w := range l.objects {
		w.count = 0
	}
}

func (l *loops) count(c *trace.Change) *written {
	if l.objects == nil {
		l.objects = map[trace.Ref]*written{}
	}
	w := l.objects[c.Object]
	if w == nil {
		w = &written{}
		l.objects[c.Object] = w
	}
	l.countLife(c, w)
	copy(w.latest[1:], w.latest[:])
	w.latest[0] = c
	if c.By.Reconcile != nil && c.By.Reconcile == w.last {
		return w
	}
	w.last = c.By.Reconcile
	switch w.count++; {
	case w.count <= ordinaryWrites:
		l.work++
	case w.count == ordinaryWrites+1:
		l.work -= ordinaryWrites
	default:
		l.excess++
	}
	return w
}

func (l *loops) countLife(c *trace.Change, w *written) {
	switch {
	case c.New == nil && w.created:
		l.churn++
	case c.Old != nil:
	case c.By.Role != trace.ByOperator:
		w.created = true
	case c.By.Reconcile == nil:
		w.created = true
		l.creates++
	default:
		if w.created = true; c.By.Reconcile != l.lastCreator {
			l.creates += createsPerReconcile
		}
		l.lastCreator = c.By.Reconcile
	}
}

func (w *written) onlyReordered() bool {
	latest := w.latest[:]
	return !slices.ContainsFunc(latest, func(c *trace.Change) bool {
		return c == nil || c.By.Role != trace.ByOperator || c.Old == nil || c.New == nil
	}) && !slices.ContainsFunc(latest, func(c *trace.Change) bool { return !state.OnlyReorder(state.Changed(c)) })
}

// call counts a reconcile or a request that no timer was behind.
func (l *loops) call(name string, object trace.Ref, limit int) *trace.Loop {
	if l.calls == nil {
		l.calls = map[string]int{}
	}
	if l.calls[name]++; l.calls[name] <= limit+workFactor*len(l.changes) {
		return nil
	}
	return &trace.Loop{How: trace.Calls, Object: object, Call: name}
}
