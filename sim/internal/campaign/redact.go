package campaign

import (
	"github.com/reconsim/reconsim/internal/plain"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/story"
)

// redactedErr returns a run's error without the values that the run's Secrets held.
func redactedErr(o *check.Outcome) error {
	said := reports.Finding{Message: o.Err.Error()}
	story.Redact(&said, o.History)
	return plain.Reword(o.Err, said.Message)
}
