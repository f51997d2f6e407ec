package fault

import (
	"fmt"
	"time"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/loop"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// died is the variant of lateWrite in which the sender crashes.
const died = "crash"

// lateWrite lets a write wait inside the API server, and take effect after its sender
// has given up on it or died.
var lateWrite = &Fault{
	Odds: schedule.Odds{Type: "late-write", OptIn: true, At: schedule.Write, Weight: 0.4, Draw: func(d *schedule.Dice) schedule.Departure {
		return schedule.Departure{For: d.Duration(100*time.Millisecond, 10*time.Second), Variant: d.Either(timeout, died)}
	}},
	Strike: strikeLateWrite,
	Tell: func(e *trace.Entry) string {
		late := fmt.Sprintf("is stored only %s later", phrase.Round(e.Departure.For))
		if e.Departure.Variant == died {
			return fmt.Sprintf("the process dies during its %s, which %s", phrase.Request(e), late)
		}
		return fmt.Sprintf("its %s times out, and %s", phrase.Request(e), late)
	},
	Lasts: aMoment,
}

func strikeLateWrite(in *Injector, m *world.Move, d *schedule.Departure) {
	c := m.Call
	if c == nil || c.Request == nil || d.Variant == died && !c.Process.Ready() {
		return
	}
	answerFirst(c, func() world.Answer {
		in.Mark(d, c.Entry)
		in.Push(&loop.Move{Name: c.Name + " lands", Rank: loop.Work, NotBefore: time.Now().Add(d.For), Do: func() { land(in, c) }})
		if d.Variant == died {
			in.Kill(c.Process, 0)
		}
		return c.Fail(errorOf(c, &schedule.Departure{Variant: timeout}))
	})
}

func land(in *Injector, c *world.Call) {
	e := about(c)
	e.Kind, e.Name = trace.Request, c.Name+" lands"
	c.Request.By = c.Writer(in.Begin(e))
	var response *apiserver.Response
	in.Perform(func() { response = in.Server.Serve(c.Request) }, func() { e.Code, e.Err = response.Code, response.Err })
}
