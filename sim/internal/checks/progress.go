package checks

import (
	"strings"
	"time"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	// freeBeats is how often a timer may change an object before anyone looks at what it changes.
	freeBeats = 3
	// A change that a timer has made this often is taken to go on for ever.
	hastyBeats   = 30
	patientBeats = 500
	// Changes within beatGap of each other are one beat.
	beatGap = 400 * time.Millisecond
)

// Progress tells the changes that lead somewhere from those that a timer makes
// for ever, such as a heartbeat.
type Progress struct {
	// Last is when the last change that counts was made.
	Last time.Time
	// Patient makes repeated changes count for much longer.
	Patient bool
	// Hasty is set once a change did not count only because it had been repeated.
	Hasty bool
	// Paced holds what timers have changed again and again.
	Paced Paced

	beats map[string]*beat
	// born holds the objects that timers made. Each has a new name, so they count as one.
	born map[trace.Ref]bool
}

// Paced is a set of fields, by kind. The empty path stands for objects that come and go.
type Paced map[PacedField]bool

// A PacedField is one field of all objects of a kind.
type PacedField struct{ Kind, Path string }

func (p Paced) covers(d state.Difference) bool {
	return p[PacedField{d.Object.Kind, d.Path}]
}

type beat struct {
	count int
	last  time.Time
}

// Restart forgets the beats so far, since a step or a fault has given timers new work.
func (p *Progress) Restart() { p.beats, p.born, p.Patient, p.Hasty = nil, nil, false, false }

// Change takes in a change, which paced says came of a timer.
func (p *Progress) Change(c *trace.Change, paced bool, now time.Time) {
	if !paced || p.leadsSomewhere(c, now) {
		p.Last = now
	}
}

func (p *Progress) leadsSomewhere(c *trace.Change, now time.Time) bool {
	if p.beats == nil {
		p.beats, p.born = map[string]*beat{}, map[trace.Ref]bool{}
	}
	subject := c.Object
	if c.Old == nil || c.New == nil || p.born[c.Object] {
		p.born[c.Object], subject.Name = true, ""
	}
	if p.count(subject.Key(), now) <= freeBeats {
		return true
	}
	paths := changedPaths(c)
	if len(paths) == 0 {
		return false
	}
	limit := hastyBeats
	if p.Patient {
		limit = patientBeats
	}
	if p.count(subject.Key()+" "+Gist(strings.Join(paths, " ")), now) <= limit {
		return true
	}
	p.Hasty = !p.Patient
	if p.Paced == nil {
		p.Paced = Paced{}
	}
	for _, path := range paths {
		p.Paced[PacedField{c.Object.Kind, path}] = true
	}
	return false
}

func (p *Progress) count(signature string, now time.Time) int {
	b := p.beats[signature]
	if b == nil {
		b = &beat{}
		p.beats[signature] = b
	}
	if now.Sub(b.last) >= beatGap {
		b.count, b.last = b.count+1, now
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
