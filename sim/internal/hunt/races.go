package hunt

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/schedule"
)

const (
	// mostRacedEdits is how many edits race with the steps around them.
	mostRacedEdits = 2
	// mostMoments is how many of the moments in the work on one step another step comes at.
	mostMoments = 12
)

// planRaces has the last act of a workload come before each reconcile and each write of the work on the act before.
func (h *hunt) planRaces(t trial) {
	if h.over() {
		return
	}
	for i, landing := range h.do(errand{Action: scouting, Trials: []trial{t}}).Landings {
		h.add(&h.sweeps.races, fixed(fmt.Sprintf("%s, at moment %d", t.Doing, i+1), errand{Action: racing, Trials: []trial{t}, Departures: [][]schedule.Departure{landing}}))
	}
}

func (r *runner) scout() {
	t := r.Trials[0]
	landings := check.Landings(r.disturbable(t), t.Steps[t.Racing], r.Lab)
	for _, landing := range landings[:min(len(landings), mostMoments)] {
		r.Landings = append(r.Landings, landing.Departures)
	}
}

// disturbable returns the plan that departures are put into. The points of a run have the same names under the same seed and timing.
func (r *runner) disturbable(t trial) plan.Plan {
	p := r.reference(t.Workload)
	if p.Undisturbed, p.Off = false, withoutComparisons(p.Off); r.Action != striking {
		p.Timing.Pace = schedule.WhenCalm
	}
	return p
}
