package checks

import (
	"regexp"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// maxAppetite bounds what one number in a spec is taken to ask for.
const maxAppetite = 20_000

var notACount = regexp.MustCompile(`(?i)port|seconds|millis|timeout|interval|period|bytes|mode$|id$|user$|group$|priority|weight`)

// appetiteOf estimates how much more work a change of the user's asks for: the
// growth of the largest number in the object that may be a count of something.
func appetiteOf(c *trace.Change) int {
	if c.New == nil {
		return 0
	}
	asked := largestCount("", state.Content(c.New)["spec"])
	if c.Old != nil && asked > 0 {
		asked -= largestCount("", state.Content(c.Old)["spec"])
	}
	return max(asked, 0)
}

func largestCount(key string, value any) int {
	largest := 0
	switch value := value.(type) {
	case state.Fields:
		for key, field := range value {
			largest = max(largest, largestCount(key, field))
		}
	case []any:
		largest = len(value)
		for _, item := range value {
			largest = max(largest, largestCount(key, item))
		}
	case int64:
		if value <= maxAppetite && !notACount.MatchString(key) {
			largest = int(value)
		}
	}
	return largest
}

// Appetite is how many objects the user's steps so far may rightly lead to.
func (l *Loops) Appetite() int { return l.appetite }
