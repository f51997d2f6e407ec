package fault

import (
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// sigterm asks a process to shut down, as a rollout or a drain does. Its contexts
// end, and its requests are served until it has.
var sigterm = &Fault{
	Odds:   schedule.Odds{Type: "sigterm", OptIn: true, At: schedule.Request | schedule.Start | schedule.Turn | schedule.Idle, Weight: 0.4},
	Strike: strikeSigterm,
	Tell:   func(*trace.Entry) string { return "the process is told to shut down" },
	Placed: eachProcess(strikeSigterm),
}

func strikeSigterm(in *Injector, m *world.Move, d *schedule.Departure) {
	if p, ok := victim(in, m, d); ok && p.Replica.Ready() {
		in.Record(d, &trace.Entry{Actor: p.Name})
		in.Terminate(p)
	}
}
