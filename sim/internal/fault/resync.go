package fault

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// resync has an informer replay its cache to its handlers.
var resync = &Fault{
	Odds: schedule.Odds{Type: "resync", At: schedule.Request | schedule.Event | schedule.Turn | schedule.Idle},
	Strike: func(in *Injector, _ *world.Move, d *schedule.Departure) {
		if r, ok := pick(in, d, in.Reflectors((*world.Reflector).Resyncs), (*world.Reflector).FullName); ok {
			replayCache(in, r, d)
		}
	},
	Tell:   func(e *trace.Entry) string { return fmt.Sprintf("the %s informer replays its cache", e.Lane) },
	Placed: eachWatch(replayCache),
}

func replayCache(in *Injector, r *world.Reflector, d *schedule.Departure) {
	if r.Informer == nil {
		// The cache of a plain process is out of reach, but listing anew replays it too.
		d.Type = expiry
		cut(in, r, d)
		return
	}
	in.Record(d, on(r))
	in.Resync(r)
}
