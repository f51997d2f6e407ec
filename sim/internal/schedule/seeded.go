package schedule

import "time"

// Seeded returns the schedule of a seed. It depends on nothing but its arguments
// and the points that it is shown. Lag is allowed whatever the list says. now is
// the run's clock.
func Seeded(seed uint64, allowed []Type, survey *Survey, now func() time.Time) *Schedule {
	s := &seeded{seed: seed, profile: profileOf(seed, allowed, survey), survey: survey, now: now, shapes: map[string]int{}}
	s.resume()
	return &Schedule{strategy: s, seen: map[string]int{}}
}

type seeded struct {
	profile
	seed   uint64
	survey *Survey
	now    func() time.Time
	shapes map[string]int
	steps  uint64

	// The run is healed once any of these has run out, until the next step.
	pointsLeft, faultsLeft int
	healAt                 time.Time

	// stepIn counts the points until the waiting step lands. Below 0 it waits for calm.
	stepIn int
	// stepAtWrite makes stepIn count writes only, so that the step lands between a read and the write that rests on it.
	stepAtWrite bool
}

func (s *seeded) step() {
	s.steps++
	s.resume()
}

func (s *seeded) resume() {
	d := dice(Mix(Hash(s.seed, "heal"), s.steps))
	s.pointsLeft = int(float64(s.survey.points+60) * d.scale(0.5, 3))
	s.faultsLeft = 2 + d.below(8)
	s.healAt = time.Time{}
	s.stepIn, s.stepAtWrite = -1, false
}

func (s *seeded) active() bool { return s.pointsLeft > 0 && !s.late() }

// late starts the clock at the first point after a step, and reports whether
// the time for faults is over.
func (s *seeded) late() bool {
	if s.healAt.IsZero() {
		d := dice(Mix(Hash(s.seed, "window"), s.steps))
		s.healAt = s.now().Add(d.duration(15*time.Second, 3*time.Minute))
	}
	return s.now().After(s.healAt)
}

func (s *seeded) claim(string, int) bool { return true }

func (s *seeded) enabled() []Type {
	if s.sweep != "" {
		return []Type{Lag, s.sweep}
	}
	types := make([]Type, len(s.rates))
	for i, r := range s.rates {
		types[i] = r.Type
	}
	return types
}

func (s *seeded) decide(p Point, nth int) []Departure {
	d := dice(Mix(Hash(s.seed, p.Name), uint64(nth)))
	if p.Class.Has(Turn) {
		s.resume()
	}
	departures := s.timeStep(p, &d)
	if swept, ok := s.sweepHits(p, &d); ok {
		return append(departures, swept)
	}
	if !s.active() {
		return departures
	}
	s.pointsLeft--
	if fault, ok := s.strike(p, &d); ok {
		return append(departures, fault)
	}
	if delay, ok := s.reorder(p, &d); ok {
		return append(departures, delay)
	}
	return departures
}

// timeStep decides when the user's next step lands: at once, in the middle of
// the work on the one before, when that is done, or long after.
func (s *seeded) timeStep(p Point, d *dice) []Departure {
	if p.Class.Has(Turn) {
		work := float64(s.survey.points) / float64(max(s.survey.steps, 1))
		switch {
		case !d.chance(s.race):
			if d.chance(0.1) {
				return []Departure{{Type: Delay, For: d.duration(3*time.Second, 2*time.Minute)}}
			}
		case d.chance(0.15):
			s.stepIn = 0
		case d.chance(0.35):
			s.stepIn, s.stepAtWrite = int(d.scale(1, float64(s.survey.count(Write)+2)))-1, true
		case d.chance(0.5):
			s.stepIn = int(d.scale(1, 2*work+2))
		default:
			s.stepIn = 1 + d.below(int(1.5*work)+2)
		}
	}
	if !p.StepWaits || s.stepIn < 0 || s.stepAtWrite && !p.Class.Has(Write) {
		return nil
	}
	if s.stepIn--; s.stepIn >= 0 {
		return nil
	}
	return []Departure{{Type: Step}}
}

func (s *seeded) sweepHits(p Point, d *dice) (Departure, bool) {
	if s.sweep == "" || !p.Class.Has(Write) {
		return Departure{}, false
	}
	nth := s.shapes[p.Shape]
	s.shapes[p.Shape]++
	f := faultOf(s.sweep)
	if s.sweepAt != (place{p.Shape, nth}) || !p.Class.Has(f.at) {
		return Departure{}, false
	}
	return f.drawn(d), true
}

func (s *seeded) strike(p Point, d *dice) (Departure, bool) {
	for _, r := range s.rates {
		chance := r.busy
		if p.Class.Has(Turn | Idle) {
			chance = r.resting
		}
		counted := r.Type != Lag && r.Type != StaleReplica
		if !p.Class.Has(r.at) || counted && s.faultsLeft == 0 || !d.chance(chance) {
			continue
		}
		if counted {
			s.faultsLeft--
		}
		return r.drawn(d), true
	}
	return Departure{}, false
}

func (f fault) drawn(d *dice) Departure {
	departure := f.draw(d)
	departure.Type = f.Type
	return departure
}

func (s *seeded) reorder(p Point, d *dice) (Departure, bool) {
	if !p.Class.Has(Event | Notification | Start | Request | Builtin) {
		return Departure{}, false
	}
	held := Departure{Type: Delay}
	if p.Class.Has(Event) {
		held.Type = Lag
	}
	lane := dice(Mix(Hash(s.seed, p.Lane), s.steps/2))
	switch {
	case p.Class.Has(Echo) && lane.chance(s.blind) && d.chance(0.7):
		held.For = d.duration(3*time.Second, 8*time.Second)
	case lane.chance(s.starve):
		held.Moves = UntilIdle
		if lane.chance(0.4) && !p.Class.Has(Request) {
			// Long enough for a few retries of whoever waits for this lane.
			held = Departure{Type: held.Type, For: lane.duration(20*time.Millisecond, time.Second)}
		}
	case p.Class.Has(Echo) && d.chance(s.echoLag):
		held.Moves = 1 + d.below(6)
	case d.chance(s.delay):
		held.Moves = 1 + d.below(10)
	default:
		return Departure{}, false
	}
	if p.Class.Has(Write) {
		held.Variant = d.either("", After)
	}
	return held, true
}
