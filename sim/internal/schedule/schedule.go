package schedule

import (
	"sync"
	"time"
)

// A Schedule orders the departures of one run, and remembers them. It is safe
// for concurrent use.
type Schedule struct {
	mu       sync.Mutex
	strategy strategy
	seen     map[string]int
	made     []*Departure
}

type strategy interface {
	decide(p Point, nth int) []Departure
	// step announces a step of the user.
	step()
	// active reports whether a reactor may strike now, and claim whether one does.
	active() bool
	claim(at string, nth int) bool
	enabled() []Type
}

// A Decision is what a schedule orders at one point.
type Decision struct {
	Nth int
	// Departures are the schedule's own records: a Target set here is remembered.
	Departures []*Departure
}

// Decide counts the point, and returns its departures.
func (s *Schedule) Decide(p Point) Decision {
	s.mu.Lock()
	defer s.mu.Unlock()
	decision := Decision{Nth: s.seen[p.Name]}
	s.seen[p.Name]++
	for _, d := range s.strategy.decide(p, decision.Nth) {
		d.At, d.Nth = p.Name, decision.Nth
		decision.Departures = append(decision.Departures, &d)
	}
	s.made = append(s.made, decision.Departures...)
	return decision
}

// Stepped tells the schedule that the user has made a step, so faults resume.
func (s *Schedule) Stepped() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.strategy.step()
}

// ReactorsActive reports whether the user's reactors are to be consulted now.
func (s *Schedule) ReactorsActive() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.strategy.active()
}

// React reports whether a reactor that handles the request at a point may do so,
// and if so records that as a departure.
func (s *Schedule) React(at string, nth int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.strategy.claim(at, nth) {
		return false
	}
	s.made = append(s.made, &Departure{Type: Reactor, At: at, Nth: nth})
	return true
}

// Enabled returns the faults that the run's seed switched on.
func (s *Schedule) Enabled() []Type { return s.strategy.enabled() }

// Made returns the departures so far. As a script, they repeat the run.
func (s *Schedule) Made() []Departure {
	s.mu.Lock()
	defer s.mu.Unlock()
	made := make([]Departure, len(s.made))
	for i, d := range s.made {
		made[i] = *d
	}
	return made
}

// A Pace says when the plain schedule makes each step.
type Pace string

// The paces.
const (
	WhenCalm Pace = "calm"    // once nothing has changed for a moment
	AtRest   Pace = "at-rest" // once the cluster is at rest
	AtOnce   Pace = "at-once" // before the operator can react to the step before
)

// Timing is what sets one plain schedule apart from another.
type Timing struct {
	Pace Pace
	// Latency is the virtual time that each request takes.
	Latency time.Duration
	// SlowUpdates makes the replies to some updates take a second, which keeps
	// alive a loop that writes the time.
	SlowUpdates bool
}

// TimingOf returns the timing of a seed's run. Its latency is an odd number of
// nanoseconds, so that moves do not fall on the same instant as round timers.
func TimingOf(seed uint64) Timing {
	d := dice(Hash(seed, "timing"))
	return Timing{
		Pace:        WhenCalm,
		Latency:     time.Duration(d.scale(float64(300*time.Microsecond), float64(8*time.Millisecond))) | 1,
		SlowUpdates: d.chance(0.1),
	}
}
