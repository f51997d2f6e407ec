package campaign

import (
	"strings"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/check"
)

// excused reports whether a failure says nothing about the operator, because that lacked
// something which is not simulated. Such a run is unfinished, and such a question is not asked.
func (c *Campaign) excused(f *check.Failure) bool {
	lacked := strings.Join(f.Run.Remarks.Lacked(f.Message), " and ")
	if key := "unsimulated " + lacked; lacked != "" && !f.Question && !seen(c.Report.Unfinished, key, f.Run) {
		c.unfinished(reports.Finding{
			Check: "budget", Key: key, Seed: c.Lab.SeedOf(f.Run.Plan), Count: weight(f.Run), Undisturbed: f.Run.Plan.Undisturbed,
			Message: "the operator needs " + lacked + ", which is not simulated, so this proves nothing: " + f.Message +
				". Fake an HTTP service under `fakes` in reconsim.yaml, or switch the feature off",
		})
	}
	return lacked != ""
}
