package lab

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/plan"
)

// Recall returns the run of a plan that draws nothing, with its points, judged only by
// itself. It makes the run unless it remembers it, so its callers must not change the outcome.
func (l *Lab) Recall(p plan.Plan) *check.Outcome {
	key := fmt.Sprint("run ", p.Seed, p.Timing, p.Begin.Unix(), p.Undisturbed, p.Departures, workload(p))
	if known, ok := l.baselines.Get(key); ok {
		return known.(*check.Outcome)
	}
	p.Record.Points = true
	o := l.Run(p)
	if f := o.Failure; f != nil && f.MayHeal && !p.Patient {
		if again := l.Run(patient(p)); again.Passed() {
			o = again
		}
	}
	l.baselines.Add(key, o)
	return o
}
