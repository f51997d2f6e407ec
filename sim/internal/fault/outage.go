package fault

import (
	"time"

	"github.com/reconsim/reconsim/sim/internal/loop"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// external is the variant of outage that hits the services outside the cluster.
const external = "external"

// longOutage outlasts all the retries of a controller that counts them.
const longOutage = 20 * time.Minute

// outage refuses all connections of the operators to the API server, or to external services.
var outage = &Fault{
	Odds:   schedule.Odds{Type: "outage", OptIn: true, At: schedule.Write | schedule.Turn, Weight: 0.4, Draw: drawOutage},
	Strike: strikeOutage,
	Tell: func(e *trace.Entry) string {
		if e.Departure.Variant == external {
			return "the services outside the cluster refuse all connections" + phrase.Lasting(e.Departure.For)
		}
		return "the API server refuses the operators' connections" + phrase.Lasting(e.Departure.For)
	},
	Targets: func([]*state.Record) (strikes []schedule.Departure) {
		return []schedule.Departure{{Type: "outage", For: 10 * time.Second}, {Type: "outage", For: longOutage}}
	},
	Lasts: time.Minute,
}

func drawOutage(d *schedule.Dice) schedule.Departure {
	if d.Chance(0.3) {
		return schedule.Departure{For: longOutage}
	}
	return schedule.Departure{For: d.Duration(2*time.Second, time.Minute)}
}

// strikeOutage hits what the move calls. The user's steps go on, as through another API server.
func strikeOutage(in *Injector, m *world.Move, d *schedule.Departure) {
	outside := m.Call != nil && m.Call.Request == nil
	if d.Variant = ""; outside {
		d.Variant = external
	}
	in.Record(d, &trace.Entry{})
	in.raise(d, world.Barrier{Calls: func(c *world.Call) bool { return (c.Request == nil) == outside }})
	if !outside {
		// One at a time, or the informers would race to draw their jitter.
		for i, r := range in.Reflectors((*world.Reflector).Connected) {
			in.Push(&loop.Move{Name: r.FullName() + " cut", Rank: loop.First, Owner: r.Process, Pinned: true, Do: func() {
				if r.Connected() {
					in.Cut(r, false, time.Duration(i)*time.Microsecond)
				}
			}})
		}
	}
}
