package schedule

import "time"

// A Type is a kind of departure.
type Type string

// The departures that vary the order of moves in every run. Of these only Lag is a
// fault, since only it makes a cache stale.
const (
	Delay Type = "delay" // a move lets others go first
	Step  Type = "step"  // the user's next step comes now
	Lag   Type = "lag"   // an event lets others go first
)

// IsFault reports whether t does more than change the order of moves.
func (t Type) IsFault() bool { return t != Delay && t != Step }

// A Departure is one way in which a run leaves the plain schedule.
type Departure struct {
	Type Type
	// At and Nth name the point: the Nth with that name, from 0.
	At  string
	Nth int
	// Moves is how many others may go first, how many requests fail in a row, or
	// how many changes a stale replica lacks.
	Moves int
	// For is the virtual time that the departure lasts.
	For     time.Duration
	Variant string
	// Target is what a fault hits if that is not the point itself. It is empty
	// until the run has picked it.
	Target string
}

// UntilIdle is the Departure.Moves that lets all other moves go first, unless they feed themselves.
const UntilIdle = 200

// After is the Departure.Variant that strikes once a request has been served, before its reply arrives.
const After = "after"

// Odds say where a seed lets one fault strike, and how often.
type Odds struct {
	Type Type
	// OptIn leaves the fault out of the default set.
	OptIn bool
	At    Class
	// Draw gives the details of one strike. It may be nil.
	Draw func(*Dice) Departure

	// Weight scales the number of strikes in a run. 0 stands for 1.
	Weight float64
	// Chance, if set, is that of a strike at each point, however many there are.
	Chance float64
	// Uncounted exempts the fault from the limit on strikes between two steps.
	Uncounted bool
	// Needs is a fault that brings this one's points about.
	Needs Type
	// Sweep, if set, is the fault's place, from 1, among those that a sweep tries at each write.
	Sweep int
}

// Drawn returns one strike of the fault.
func (o Odds) Drawn(d *Dice) (departure Departure) {
	if o.Draw != nil {
		departure = o.Draw(d)
	}
	departure.Type = o.Type
	return departure
}
