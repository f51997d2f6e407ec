package checks

import (
	"slices"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// maxAppetite bounds what one number in a spec is taken to ask for.
const maxAppetite = 20_000

// A number whose name holds one of these words, or has one of these endings, counts nothing.
var (
	otherWords   = []string{"port", "seconds", "millis", "timeout", "interval", "period", "bytes", "priority", "weight"}
	otherEndings = []string{"mode", "id", "user", "group"}
)

func mayCount(name string) bool {
	name = strings.ToLower(name)
	return !slices.ContainsFunc(otherWords, func(word string) bool { return strings.Contains(name, word) }) &&
		!slices.ContainsFunc(otherEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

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
		if value <= maxAppetite && mayCount(key) {
			largest = int(value)
		}
	}
	return largest
}

// Appetite is how many objects the user's steps so far may rightly lead to.
func (l *Loops) Appetite() int { return l.appetite }
