package fault

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// lostReply lets a write take effect, and gives its caller an error.
var lostReply = &Fault{
	Odds: schedule.Odds{Type: "lost-reply", At: schedule.Write, Sweep: 3, Draw: func(d *schedule.Dice) schedule.Departure {
		return schedule.Departure{Variant: d.OneOf(timeout, reset, internalError)}
	}},
	Strike: func(in *Injector, m *world.Move, d *schedule.Departure) {
		if c := m.Call; c != nil {
			c.Afterwards = slices.Insert(c.Afterwards, 0, func(r *world.Reply) {
				if r.Succeeded {
					in.Mark(d, c.Entry)
					r.Answer = c.Fail(errorOf(c, d))
				}
			})
		}
	},
	Tell: func(e *trace.Entry) string {
		return fmt.Sprintf("its %s takes effect, but it is told of %s", phrase.Request(e), errorName(e.Departure))
	},
}
