package schedule

import "time"

// LongestWindow is how long after a step a seed may go on drawing departures.
const LongestWindow = 3 * time.Minute

// Seeded returns the schedule of a seed. It depends on nothing but its arguments
// and the points that it is shown. now is the run's clock.
func Seeded(seed uint64, faults []Odds, survey *Survey, now func() time.Time) *Schedule {
	s := &seeded{seed: seed, profile: profileOf(seed, faults, survey), survey: survey, now: now, shapes: map[string]int{}}
	s.resume()
	return &Schedule{chooser: s, seen: map[string]int{}}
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

	// stepIn counts the points until the waiting step lands. Below 0 it keeps to the plain schedule.
	stepIn int
	// stepAtWrite makes stepIn count writes only, so that the step lands between a read and the write that rests on it.
	stepAtWrite bool
}

func (s *seeded) step() {
	s.steps++
	s.resume()
}

func (s *seeded) resume() {
	d := Dice(Mix(Hash(s.seed, "heal"), s.steps))
	s.pointsLeft = int(float64(s.survey.Points+60) * d.scale(0.5, 3))
	s.faultsLeft = 2 + d.Below(8)
	s.healAt = time.Time{}
	s.stepIn, s.stepAtWrite = -1, false
}

func (s *seeded) open() bool { return s.pointsLeft > 0 && !s.late() }

// late starts the clock at the first point after a step, and reports whether
// the time for faults is over.
func (s *seeded) late() bool {
	if s.healAt.IsZero() {
		d := Dice(Mix(Hash(s.seed, "window"), s.steps))
		s.healAt = s.now().Add(d.Duration(15*time.Second, LongestWindow))
	}
	return s.now().After(s.healAt)
}

func (s *seeded) claim(Departure) bool { return true }

func (s *seeded) enabled() []Type {
	if s.sweep != nil {
		return []Type{Lag, s.sweep.Type}
	}
	types := make([]Type, len(s.rates))
	for i, r := range s.rates {
		types[i] = r.Type
	}
	return types
}

func (s *seeded) decide(p Point, nth int) []Departure {
	d := Dice(Mix(Hash(s.seed, p.Name), uint64(nth)))
	if p.Class.Has(Setup) {
		return s.setUp(&d)
	}
	if p.Class.Has(Turn) {
		s.resume()
	}
	departures := s.timeStep(p, &d)
	if swept, ok := s.sweepHits(p, &d); ok {
		return append(departures, swept)
	}
	if !s.open() {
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

// setUp draws what the cluster is like. The time for faults has not begun yet.
func (s *seeded) setUp(d *Dice) []Departure {
	if fault, ok := s.strike(Point{Class: Setup}, d); ok {
		return []Departure{fault}
	}
	return nil
}

// timeStep decides when the user's next step lands: at once, in the middle of
// the work on the one before, when that is done, or long after.
func (s *seeded) timeStep(p Point, d *Dice) []Departure {
	if p.Class.Has(Turn) {
		work := float64(s.survey.Points) / float64(s.survey.count(Turn))
		switch {
		case !d.Chance(s.race):
			if d.Chance(0.1) {
				return []Departure{{Type: Delay, For: d.Duration(3*time.Second, 2*time.Minute)}}
			}
		case d.Chance(0.15):
			s.stepIn = 0
		case d.Chance(0.35):
			s.stepIn, s.stepAtWrite = int(d.scale(1, float64(s.survey.count(Write)+2)))-1, true
		case d.Chance(0.5):
			s.stepIn = int(d.scale(1, 2*work+2))
		default:
			s.stepIn = 1 + d.Below(int(1.5*work)+2)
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

func (s *seeded) sweepHits(p Point, d *Dice) (Departure, bool) {
	if s.sweep == nil || !p.Class.Has(Write) {
		return Departure{}, false
	}
	nth := s.shapes[p.Shape]
	s.shapes[p.Shape]++
	if s.sweepAt != (place{p.Shape, nth}) || !p.Class.Has(s.sweep.At) {
		return Departure{}, false
	}
	return s.sweep.Drawn(d), true
}

func (s *seeded) strike(p Point, d *Dice) (Departure, bool) {
	for _, r := range s.rates {
		chance := r.busy
		if p.Class.Has(Turn | Idle) {
			chance = r.resting
		}
		if !p.Class.Has(r.At) || !r.Uncounted && s.faultsLeft == 0 || !d.Chance(chance) {
			continue
		}
		if !r.Uncounted {
			s.faultsLeft--
		}
		return r.Drawn(d), true
	}
	return Departure{}, false
}

func (s *seeded) reorder(p Point, d *Dice) (Departure, bool) {
	if !p.Class.Has(Event | Notification | Start | Request | Builtin) {
		return Departure{}, false
	}
	held := Departure{Type: Delay}
	if p.Class.Has(Event) {
		held.Type = Lag
	}
	lane := Dice(Mix(Hash(s.seed, p.Lane), s.steps/2))
	switch {
	case p.Class.Has(Echo) && lane.Chance(s.blind) && d.Chance(0.7):
		held.For = d.Duration(3*time.Second, 8*time.Second)
	case lane.Chance(s.starve):
		held.Moves = UntilIdle
		if lane.Chance(0.4) && !p.Class.Has(Request) {
			// Long enough for a few retries of whoever waits for this lane.
			held = Departure{Type: held.Type, For: lane.Duration(20*time.Millisecond, time.Second)}
		}
	case p.Class.Has(Echo) && d.Chance(s.echoLag):
		held.Moves = 1 + d.Below(6)
	case d.Chance(s.delay):
		held.Moves = 1 + d.Below(10)
	default:
		return Departure{}, false
	}
	if p.Class.Has(Write) {
		held.Variant = d.Either("", After)
	}
	return held, true
}
