package fault

import (
	"fmt"
	"time"

	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// slow makes a call take seconds, before it is served or after.
var slow = &Fault{
	Odds: schedule.Odds{Type: "slow", At: schedule.Request, Draw: func(d *schedule.Dice) schedule.Departure {
		return schedule.Departure{For: d.Duration(time.Second, 10*time.Second), Variant: d.Either("", schedule.After)}
	}},
	Hold: func(in *Injector, m *world.Move, d *schedule.Departure) {
		in.hold(m, d, func(r *world.Reply) { in.Rest.Disturb(r.NotBefore) }) // That wait begins only then.
		if m.Call != nil {
			in.Record(d, about(m.Call))
		}
	},
	Tell: func(e *trace.Entry) string {
		return fmt.Sprintf("its %s takes %s", phrase.Request(e), phrase.Round(e.Departure.For))
	},
	Lasts: aMoment,
}
