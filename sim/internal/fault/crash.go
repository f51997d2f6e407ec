package fault

import (
	"time"

	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// Crash is the name of the fault crash.
const Crash schedule.Type = "crash"

// crash kills a process between two calls. It starts again with empty memory.
var crash = &Fault{
	Odds: schedule.Odds{
		Type: Crash, At: schedule.Request | schedule.Start | schedule.Turn | schedule.Idle, Weight: 0.4, Sweep: 1,
		Draw: func(d *schedule.Dice) schedule.Departure {
			return schedule.Departure{For: d.Duration(200*time.Millisecond, 20*time.Second), Variant: d.Either("", schedule.After)}
		},
	},
	Strike: strikeCrash,
	Tell: func(e *trace.Entry) string {
		if e.Verb != "" {
			return "the process dies just before its " + phrase.Request(e)
		}
		return "the process dies"
	},
	Lasts:  aMoment,
	Placed: eachProcess(strikeCrash),
}

func strikeCrash(in *Injector, m *world.Move, d *schedule.Departure) {
	p, ok := victim(in, m, d)
	switch c := m.Call; {
	case !ok:
	case c == nil:
		kill(in, p, d, &trace.Entry{Actor: p.Name})
	case d.Variant == schedule.After:
		c.Afterwards = append(c.Afterwards, func(*world.Reply) { kill(in, p, d, &trace.Entry{Actor: p.Name}) })
	default:
		e := about(c)
		e.Lane, e.Reconcile = "", nil
		kill(in, p, d, e)
	}
}

func kill(in *Injector, p *world.Process, d *schedule.Departure, e *trace.Entry) {
	in.Record(d, e)
	p.Replica.Pinned = isPlaced(d)
	in.Kill(p, d.For)
}
