package fault

import (
	"fmt"
	"time"

	"github.com/reconsim/reconsim/sim/internal/builtin"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A short loss ends before the node's Pods are evicted, and a long one leaves them terminating for minutes.
const (
	shortLoss = 2 * time.Minute
	longLoss  = 15 * time.Minute
	// evictedAfter is the time to notice a loss, and the default toleration of it.
	evictedAfter = 350 * time.Second
)

// nodeLoss cuts a node off for a while.
var nodeLoss = nodeFault{
	annotation: builtin.MachineAnnotation, value: builtin.MachineUnreachable,
	controllers: []string{builtin.NodeLifecycle, builtin.TaintEviction}, ending: "can be reached again",
}.fault(Fault{
	Odds: schedule.Odds{Type: "node-loss", OptIn: true, At: schedule.Turn | schedule.Idle, Weight: 0.4, Draw: func(d *schedule.Dice) schedule.Departure {
		if d.Chance(0.3) {
			return schedule.Departure{For: shortLoss}
		}
		return schedule.Departure{For: longLoss}
	}},
	Tell: func(e *trace.Entry) string {
		text := fmt.Sprintf("%s cannot be reached%s", e.Object, phrase.Lasting(e.Departure.For))
		if e.Departure.For > evictedAfter {
			text += ", long enough for Pods to be evicted and stay terminating"
		}
		return text
	},
	Lasts: longLoss,
})
