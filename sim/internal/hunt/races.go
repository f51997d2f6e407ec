package hunt

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/check"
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
	p := h.reference(t.Workload).Plain()
	p.Undisturbed, p.Timing.Pace, p.Off = false, schedule.WhenCalm, withoutComparisons(p.Off)
	landings := check.Landings(p, t.Racing, h.Lab)
	for i, landing := range landings[:min(len(landings), mostMoments)] {
		h.sweeps.races.add(fmt.Sprintf("%s, at moment %d", t.Doing, i+1), func() { h.disturbed(t, landing) })
	}
}
