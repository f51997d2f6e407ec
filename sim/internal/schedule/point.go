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
	Idle                           // nothing has changed for a moment, and a Settle is next
	Restart                        // the operator starts anew
	Echo                           // the event tells of its watcher's own write
	Setup                          // the run has yet to begin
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
	// Shape is a request's name less what tells objects of one kind apart.
	Shape string
	// Kind is that of the object which a request or an event is about.
	Kind string
	// StepWaits is set if the user's next step could be made now.
	StepWaits bool
}

// AtSetup names the one point of the class Setup. What departs there belongs to
// the cluster, so the runs that a run is compared with have it too.
const AtSetup = "setup"

// BeforeStep names the point at which it is the turn of the step with this index.
func BeforeStep(index int) string { return "before step " + strconv.Itoa(index+1) }

// RestartOf names the point at which a replica starts again.
func RestartOf(replica string) string { return replica + " restart" }

// IdleAfter names the point at which the work on the step with this index is done, if a Settle follows.
func IdleAfter(index int) string { return "idle after step " + strconv.Itoa(index+1) }

// A Visit is a point that a run came to.
type Visit struct {
	Point
	// Nth counts the earlier points of the same name.
	Nth int
	// Step is the index of the last step that acted, or -1, and Since the time since then.
	Step  int
	Since time.Duration
}
