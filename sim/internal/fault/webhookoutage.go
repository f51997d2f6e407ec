package fault

import (
	"time"

	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// webhookOutage keeps the API server from the operators' webhooks while they run.
var webhookOutage = &Fault{
	Odds: schedule.Odds{
		Type: "webhook-outage", OptIn: true, At: schedule.Write | schedule.Turn, Weight: 0.4,
		Draw: func(d *schedule.Dice) schedule.Departure {
			return schedule.Departure{For: d.Duration(2*time.Second, time.Minute)}
		},
	},
	Needs:  "an operator that serves a webhook",
	Strike: func(in *Injector, _ *world.Move, d *schedule.Departure) { barWebhooks(in, d) },
	Tell: func(e *trace.Entry) string {
		return "the API server cannot reach the operators' webhooks" + phrase.Lasting(e.Departure.For)
	},
	Lasts:  aMoment,
	Placed: func(in *Injector, p *Placement) bool { return barWebhooks(in, p.Departure()) },
}

func barWebhooks(in *Injector, d *schedule.Departure) bool {
	if in.HasWebhooks() {
		in.Record(d, &trace.Entry{})
		in.raise(d, world.Barrier{Webhooks: true})
	}
	return in.HasWebhooks()
}
