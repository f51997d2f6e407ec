package fault

import (
	"fmt"
	"time"

	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// watchDrop closes a watch. Its informer resumes from its last version.
var watchDrop = &Fault{
	Odds:   schedule.Odds{Type: "watch-drop", At: schedule.Event | schedule.Idle, Draw: drawTimeAway},
	Strike: cutOne,
	Tell: func(e *trace.Entry) string {
		return fmt.Sprintf("the %s watch is cut off%s", e.Lane, phrase.Lasting(e.Departure.For))
	},
	Mildest: instant,
	Placed:  eachWatch(cut),
}

func drawTimeAway(d *schedule.Dice) schedule.Departure {
	if d.Chance(0.4) {
		return schedule.Departure{}
	}
	return schedule.Departure{For: d.Duration(time.Second, 30*time.Second)}
}

func instant(d schedule.Departure) schedule.Departure {
	d.For = 0
	return d
}

// cutOne cuts the move's watch, or with none picks one.
func cutOne(in *Injector, m *world.Move, d *schedule.Departure) {
	r, ok := m.Reflector, m.Reflector != nil
	if !ok {
		r, ok = pick(in, d, in.Reflectors((*world.Reflector).Connected), (*world.Reflector).FullName)
	}
	if ok && r.Connected() {
		cut(in, r, d)
	}
}

func cut(in *Injector, r *world.Reflector, d *schedule.Departure) {
	in.Current = in.Record(d, on(r))
	in.Cut(r, d.Type == expiry, d.For)
}
