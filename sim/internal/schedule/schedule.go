package schedule

// A Schedule orders the departures of one run, and remembers them.
type Schedule struct {
	chooser chooser
	seen    map[string]int
	made    []*Departure
}

type chooser interface {
	decide(p Point, nth int) []Departure
	// step announces a step of the user.
	step()
	// open reports whether a fault that picks its own points may strike now, and claim whether it does.
	open() bool
	claim(Departure) bool
	enabled() []Type
}

// Decide counts the point, and returns its number and its departures. Those are the
// schedule's own records, so a Target that is set in one is remembered.
func (s *Schedule) Decide(p Point) (nth int, departures []*Departure) {
	nth = s.seen[p.Name]
	s.seen[p.Name]++
	for _, d := range s.chooser.decide(p, nth) {
		d.At, d.Nth = p.Name, nth
		departures = append(departures, &d)
	}
	s.made = append(s.made, departures...)
	return nth, departures
}

// Stepped tells the schedule that the user has made a step, so faults resume.
func (s *Schedule) Stepped() { s.chooser.step() }

// Open reports whether a fault that no seed draws, but that picks its own points, may strike now.
func (s *Schedule) Open() bool { return s.chooser.open() }

// Claim reports whether such a fault strikes at the point that it has picked, and if so records that.
func (s *Schedule) Claim(d Departure) bool {
	claimed := s.chooser.claim(d)
	if claimed {
		s.made = append(s.made, &d)
	}
	return claimed
}

// Enabled returns the faults that the run's seed switched on.
func (s *Schedule) Enabled() []Type { return s.chooser.enabled() }

// Made returns the departures so far. As a script, they repeat the run.
func (s *Schedule) Made() []Departure {
	made := make([]Departure, len(s.made))
	for i, d := range s.made {
		made[i] = *d
	}
	return made
}
