package fault

import (
	"time"

	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// leaseLoss keeps a process from its Lease. A leader goes on working until it notices,
// and a standby then takes over.
var leaseLoss = &Fault{
	Odds: schedule.Odds{
		Type: "lease-loss", OptIn: true, At: schedule.Request | schedule.Start | schedule.Turn, Weight: 0.4,
		Draw: func(d *schedule.Dice) schedule.Departure {
			return schedule.Departure{For: d.Duration(12*time.Second, time.Minute)}
		},
	},
	Needs:  "an operator that elects a leader",
	Strike: strikeLeaseLoss,
	Tell: func(e *trace.Entry) string {
		return "the process cannot reach its Lease" + phrase.Lasting(e.Departure.For)
	},
	Lasts:  30 * time.Second,
	Placed: eachProcess(strikeLeaseLoss),
}

func strikeLeaseLoss(in *Injector, m *world.Move, d *schedule.Departure) {
	if p, ok := victim(in, m, d); ok && p.Elects() {
		in.Record(d, &trace.Entry{Actor: p.Name})
		in.raise(d, world.Barrier{Calls: func(c *world.Call) bool { return c.Process == p && c.IsLease() }})
	}
}
