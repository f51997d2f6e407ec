package fault

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const expiry schedule.Type = "watch-expire"

// watchExpire ends a watch with 410 Gone. Its informer lists again, so events merge
// and deletes arrive as tombstones.
var watchExpire = &Fault{
	Odds:   schedule.Odds{Type: expiry, At: schedule.Event | schedule.Turn | schedule.Idle, Draw: drawTimeAway},
	Strike: cutOne,
	Tell: func(e *trace.Entry) string {
		return fmt.Sprintf("the %s watch ends with 410 Gone, so the informer has to list again", e.Lane)
	},
	Mildest: instant,
	Placed:  eachWatch(cut),
}
