package campaign

import (
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/story"
)

// Excused reports whether a failure says nothing about the operator, because that lacked
// something which is not simulated. Such a run is unfinished, and such a question is not asked.
func (c *Campaign) Excused(f *check.Failure) bool {
	lacked := phrase.List(f.Run.Remarks.Lacked(f.Message))
	if lacked != "" && !f.Question {
		c.Excuse(f, lacked, "the operator needs "+lacked+", which is not simulated", "Fake it under `fakes` in reconsim.yaml, or switch the feature off")
	}
	return lacked != ""
}

const excusedKey = "unsimulated "

// Excuse leaves a failure's run unfinished, for the lack of something.
func (c *Campaign) Excuse(f *check.Failure, lacked, why, fix string) {
	if key := excusedKey + phrase.Gist(lacked); !seen(c.Report.Unfinished, key, f.Run) {
		unfinished := reports.Finding{
			Check: "budget", Key: key, Seed: c.Lab.SeedOf(f.Run.Plan), Count: weight(f.Run), Undisturbed: f.Run.Plan.Undisturbed,
			Message: why + ", so this proves nothing: " + f.Message + ". " + fix,
		}
		story.Redact(&unfinished, f.Run.History)
		c.unfinished(unfinished)
	}
}
