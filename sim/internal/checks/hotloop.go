package checks

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// The limits of one episode. Each grows with the work that the episode shows.
const (
	// An object with up to calmWrites changes is work. What others have beyond
	// that is excess, and may be workFactor times the work.
	calmWrites = 20
	workFactor = 4
	// loopWrites is the least that one object needs to be called a loop.
	loopWrites = 60
	// loopChurn is that for objects made and removed again, and loopCreates for
	// reconciles that create. A process shows no reconciles, so each of its
	// creates counts as a fraction of one.
	loopChurn            = 60
	loopCreates          = 150
	createsPerReconcile  = 8
	loopCalls            = 300
	recentChangesInStory = 8
)

// Loops notices work that feeds itself. It counts within an episode: a stretch
// of work with no step, no fault and no idle moment in it.
type Loops struct {
	Ledger *state.Ledger
	// appetite is how many objects the user's specs may rightly ask for.
	appetite int
	episode
}

type episode struct {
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

// Reset begins a new episode.
func (l *Loops) Reset() { l.episode = episode{} }

// Paused says that virtual time has passed with nothing to do.
func (l *Loops) Paused() { l.calls = nil }

// Change counts a change, which timed says a timer of the operator was behind.
func (l *Loops) Change(c *trace.Change, timed bool) *Failure {
	if c.By.Role == trace.ByUser {
		l.appetite += 1 + appetiteOf(c)
		return nil
	}
	if timed {
		l.timed++
	}
	l.changes = append(l.changes, c)
	l.peak = max(l.peak, l.Ledger.Size())
	w := l.count(c)
	slack := workFactor * (l.appetite + l.timed)
	switch {
	case w.count > loopWrites && l.excess > workFactor*l.work+slack:
		return l.flipping(c.Object)
	case l.churn > loopChurn+workFactor*l.peak+slack:
		return l.replacing(c.Object, "are created and deleted again without end")
	case l.creates/createsPerReconcile > loopCreates+slack:
		return l.replacing(c.Object, "are created without end")
	}
	if timed {
		return nil
	}
	return w.reordering()
}

func (l *Loops) count(c *trace.Change) *written {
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
	case w.count <= calmWrites:
		l.work++
	case w.count == calmWrites+1:
		l.work -= calmWrites
	default:
		l.excess++
	}
	return w
}

func (l *Loops) countLife(c *trace.Change, w *written) {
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

// Call counts a reconcile or a request that no timer was behind. what says
// which, and of which object.
func (l *Loops) Call(what string, object trace.Ref) *Failure {
	if l.calls == nil {
		l.calls = map[string]int{}
	}
	if l.calls[what]++; l.calls[what] <= loopCalls+workFactor*(len(l.changes)+l.Ledger.Size()) {
		return nil
	}
	return &Failure{
		Check: HotLoop, Cause: "calls " + object.Kind, Object: object,
		Message: fmt.Sprintf("%q happens again and again with no pause, though nothing changes", what),
	}
}

func (l *Loops) flipping(object trace.Ref) *Failure {
	var fields, writers []string
	var differences []state.Difference
	for _, c := range l.recent(func(c *trace.Change) bool { return c.Object == object }) {
		writers = append(writers, c.By.Name)
		if c.Old == nil || c.New == nil {
			return l.replacing(object, "are created and deleted again without end")
		}
		if changed := state.Diff(object, state.Content(c.Old), state.Content(c.New)); len(changed) > 0 && (differences == nil || c.By.Role == trace.ByOperator) {
			differences = changed
		}
	}
	for _, d := range differences {
		fields = append(fields, d.Path)
	}
	if len(fields) == 0 {
		fields = []string{"metadata.managedFields"}
	}
	return &Failure{
		Check: HotLoop, Cause: object.Kind, Object: object, Field: fields[0], Diff: state.Render(differences),
		Message: fmt.Sprintf("%s is written without end by %s: %s changes each time, and each change brings on the next",
			object, list(unique(writers)), list(fields)),
	}
}

func (l *Loops) replacing(object trace.Ref, how string) *Failure {
	var writers []string
	for _, c := range l.recent(func(c *trace.Change) bool { return c.Object.Kind == object.Kind && (c.Old == nil || c.New == nil) }) {
		writers = append(writers, c.By.Name)
	}
	return &Failure{
		Check: HotLoop, Cause: "lives", Object: object,
		Message: fmt.Sprintf("objects such as %s %s, by %s", object, how, list(unique(writers))),
	}
}

func (l *Loops) recent(keep func(*trace.Change) bool) []*trace.Change {
	var recent []*trace.Change
	for i := len(l.changes) - 1; i >= 0 && len(recent) < recentChangesInStory; i-- {
		if keep(l.changes[i]) {
			recent = append(recent, l.changes[i])
		}
	}
	return recent
}

func unique(words []string) []string {
	slices.Sort(words)
	return slices.Compact(words)
}
