package fault

import (
	"time"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// Kubernetes stores times in whole seconds, so a controller that writes the time
// at every reconcile loops only while a round takes a second, as it does on a busy
// cluster. Some runs therefore make updates slow: a few for each object, and then
// more for as long as each is answered by the next.
const (
	slowUpdate      = 1100 * time.Millisecond
	slowAnswer      = 400 * time.Millisecond
	slowPerObject   = 3
	slowPerStep     = 24
	slowStreakLimit = 400
)

type slowUpdates struct {
	objects map[trace.Ref]*slowObject
	begun   int
}

type slowObject struct {
	begun, streak int
	replied       time.Time
}

// slowDown holds the reply to a call, if that turns out to be a slow update.
func (in *Injector) slowDown(c *world.Call) {
	if in.slow != nil && c.Class().Has(schedule.Update) {
		c.Afterwards = append(c.Afterwards, func(r *world.Reply) {
			if r.Succeeded && len(c.Entry.Changes) > 0 && in.slow.takes(c.Entry.Object) {
				in.Departed++
				in.Hold(&r.Move, 0, slowUpdate)
			}
		})
	}
}

// takes reports whether the update just made to an object is a slow one.
func (s *slowUpdates) takes(object trace.Ref) bool {
	if s.objects == nil {
		s.objects = map[trace.Ref]*slowObject{}
	}
	o := s.objects[object]
	if o == nil {
		o = &slowObject{}
		s.objects[object] = o
	}
	switch {
	case time.Since(o.replied) < slowAnswer && o.streak < slowStreakLimit:
		o.streak++
	case o.begun < slowPerObject && s.begun < slowPerStep:
		o.begun++
		s.begun++
	default:
		return false
	}
	o.replied = time.Now().Add(slowUpdate)
	return true
}
