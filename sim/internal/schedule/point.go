package schedule

import (
	"strconv"
	"time"
)

// A Class is a set of the traits that decide what may happen at a point.
type Class uint16

// The traits of points.
const (
	Event        Class = 1 << iota // a watch event is due to reach its cache
	Notification                   // a handler is due to hear of a change
	Start                          // a reconcile is due to begin
	Request                        // the operator waits for an answer
	Write                          // the request changes something
	Update                         // the write replaces or patches an object
	Builtin                        // a built-in controller has work
	Turn                           // it is the user's turn to make a step
	Idle                           // nothing has changed for a moment
	Restart                        // the operator starts anew
	Echo                           // the event tells of its watcher's own write
)

// Has reports whether c has any of the traits.
func (c Class) Has(traits Class) bool { return c&traits != 0 }

// A Point is a move that has become possible.
type Point struct {
	Class Class
	// Lane is the watch, handler or controller that would move.
	Lane string
	// Name is the same for the same move in another run.
	Name string
	// Shape is a write's name less what tells objects of one kind apart.
	Shape string
	// StepWaits is set if the user's next step could be made now.
	StepWaits bool
}

// IdleAfter names the point at which the work on the step with this index is done, if a Settle follows.
func IdleAfter(index int) string { return "idle after step " + strconv.Itoa(index+1) }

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
