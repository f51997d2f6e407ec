package fault

import (
	"time"

	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// lag holds one watch back. It then catches up, in order.
var lag = &Fault{
	Odds: schedule.Odds{Type: schedule.Lag, At: schedule.Event, Weight: 2, Uncounted: true, Draw: drawLag},
	Hold: func(in *Injector, m *world.Move, d *schedule.Departure) {
		in.hold(m, d, nil)
		if e := m.Event; e != nil {
			in.Record(d, &trace.Entry{Actor: e.Actor, Lane: e.Lane, Verb: e.Verb, Object: e.Object, Version: e.Version})
		}
	},
	Tell: func(e *trace.Entry) string {
		return phrase.Event(e) + " is held back" + phrase.Lasting(e.Departure.For)
	},
	Mildest: untimed,
	Lasts:   aMoment,
	Placed: eachWatch(func(in *Injector, r *world.Reflector, d *schedule.Departure) {
		in.Record(d, on(r))
		r.Lag(d.For)
	}),
}

func drawLag(d *schedule.Dice) schedule.Departure {
	switch d.Below(4) {
	case 0:
		return schedule.Departure{Moves: 1 + d.Below(8)}
	case 1:
		return schedule.Departure{Moves: schedule.UntilIdle}
	default:
		return schedule.Departure{For: d.Duration(10*time.Millisecond, 20*time.Second)}
	}
}

// untimed turns a hold for some time into one that lets all other moves go first.
func untimed(d schedule.Departure) schedule.Departure {
	if d.For > 0 {
		d.For, d.Moves = 0, schedule.UntilIdle
	}
	return d
}
