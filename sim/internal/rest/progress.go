package rest

import (
	"fmt"
	"strings"
	"time"

	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A heartbeat is a change that a timer makes for ever, such as a time or a counter
// in a status. It is no progress.
const (
	// freeBeats is how often a timer may change an object before anyone looks at what it changes.
	freeBeats = 3
	// The same fields may change this often, as in a slow countdown, before that is taken for a heartbeat.
	hastyBeats   = 30
	patientBeats = 500
	// Changes within beatGap of each other are one beat.
	beatGap = 400 * time.Millisecond
)

// A fast poller would spend a run's moves on one quiet period. After this many
// moves with no progress, the rest of the period is taken to hold more of the same.
const (
	hastyIdleMoves   = 2_000
	patientIdleMoves = 100_000
	// A resync is a few moves for each object, and no sign of polling.
	idleMovesPerObject = 50
)

// Heartbeats is the set of fields that timers change for ever, by kind. The empty
// path stands for objects that come and go.
type Heartbeats map[Field]bool

// A Field is one field of all objects of a kind.
type Field struct{ Kind, Path string }

// Cover reports whether a difference is in such a field.
func (h Heartbeats) Cover(d state.Difference) bool { return h[Field{d.Object.Kind, d.Path}] }

type progress struct {
	last time.Time
	// idleMoves counts the moves made since idleSince, the time of the last progress.
	idleSince time.Time
	idleMoves int
	// cutShort is set once a hasty limit was applied. patient selects the patient ones.
	cutShort, patient bool

	heartbeats Heartbeats
	beats      map[string]*beat
	// born holds the objects that timers made. Each has a new name, so they count as one.
	born map[trace.Ref]bool
}

type beat struct {
	count int
	last  time.Time
}

func recentProgress(t *Tracker, w wait) string {
	switch history := t.ledger.History; {
	case !w.now.Before(t.QuietSince().Add(w.quiet)) || t.polledEnough():
		return ""
	case t.disturbed.After(w.now):
		return fmt.Sprintf("a fault lasts for another %s", phrase.Round(t.disturbed.Sub(w.now)))
	case len(history) == 0 || !t.progress.last.After(t.disturbed):
		return fmt.Sprintf("a step or a fault came %s ago", phrase.Round(w.now.Sub(t.disturbed)))
	default:
		last := history[len(history)-1]
		return fmt.Sprintf("objects go on changing, last when %s %s", last.By.Name, phrase.Change(last))
	}
}

// Heartbeats returns those of the run so far.
func (t *Tracker) Heartbeats() Heartbeats { return t.progress.heartbeats }

// LastProgress is when the last change that counts was made.
func (t *Tracker) LastProgress() time.Time { return t.progress.last }

func (t *Tracker) polledEnough() bool {
	if t.progress.patient {
		return t.progress.idleMoves > t.idleMoveLimit(patientIdleMoves)
	}
	return t.progress.idleMoves > t.idleMoveLimit(hastyIdleMoves)
}

func (t *Tracker) idleMoveLimit(base int) int { return base + idleMovesPerObject*t.ledger.Size() }

func (p *progress) moving() {
	if p.last.Equal(p.idleSince) {
		p.idleMoves++
	} else {
		p.idleSince, p.idleMoves = p.last, 0
	}
}

// restart forgets the beats so far, since a disturbance has given timers new work.
func (p *progress) restart() { p.beats, p.born, p.patient, p.cutShort = nil, nil, false, false }

func (p *progress) change(c *trace.Change, timed bool) {
	if !timed || p.leadsSomewhere(c) {
		p.last = time.Now()
	}
}

func (p *progress) leadsSomewhere(c *trace.Change) bool {
	if p.beats == nil {
		p.beats, p.born = map[string]*beat{}, map[trace.Ref]bool{}
	}
	subject := c.Object
	if c.Old == nil || c.New == nil || p.born[c.Object] {
		p.born[c.Object], subject.Name = true, ""
	}
	if p.count(subject.Key()) <= freeBeats {
		return true
	}
	paths := changedPaths(c)
	if len(paths) == 0 {
		return false
	}
	limit := hastyBeats
	if p.patient {
		limit = patientBeats
	}
	if p.count(subject.Key()+" "+phrase.Gist(strings.Join(paths, " "))) <= limit {
		return true
	}
	p.cutShort = !p.patient
	if p.heartbeats == nil {
		p.heartbeats = Heartbeats{}
	}
	for _, path := range paths {
		p.heartbeats[Field{c.Object.Kind, path}] = true
	}
	return false
}

func (p *progress) count(signature string) int {
	b := p.beats[signature]
	if b == nil {
		b = &beat{}
		p.beats[signature] = b
	}
	if time.Since(b.last) >= beatGap {
		b.count, b.last = b.count+1, time.Now()
	}
	return b.count
}

// changedPaths leaves out times.
func changedPaths(c *trace.Change) []string {
	var paths []string
	for _, d := range state.Change(c.Object, state.Lasting(c.Old), state.Lasting(c.New)) {
		paths = append(paths, d.Path)
	}
	return paths
}
