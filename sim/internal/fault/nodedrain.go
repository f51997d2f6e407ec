package fault

import (
	"fmt"
	"time"

	"github.com/reconsim/reconsim/sim/internal/builtin"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// drainTime is how long an administrator keeps a node cordoned, whether or not it empties.
const drainTime = 5 * time.Minute

// nodeDrain cordons a node, and evicts its Pods as their budgets allow.
var nodeDrain = nodeFault{
	annotation: builtin.DrainAnnotation, value: "true", controllers: []string{builtin.Drain}, ending: "is no longer being drained",
}.fault(Fault{
	Odds: schedule.Odds{Type: "node-drain", OptIn: true, At: schedule.Turn | schedule.Idle, Weight: 0.4, Draw: func(*schedule.Dice) schedule.Departure {
		return schedule.Departure{For: drainTime}
	}},
	Tell: func(e *trace.Entry) string {
		return fmt.Sprintf("someone drains %s%s", e.Object, phrase.Lasting(e.Departure.For))
	},
	Lasts: drainTime,
})
