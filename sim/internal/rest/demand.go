package rest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// maxDemand bounds what one number in a spec is taken to ask for.
const maxDemand = 20_000

// A number counts nothing if the last word of its name is one of these, as in
// "targetPort". So does one in a list or a map of such a name.
var measures = []string{
	"port", "second", "sec", "milli", "millisecond", "ms", "timeout", "interval", "period", "byte",
	"priority", "weight", "mode", "id", "uid", "gid", "user", "group",
}

var lastWord = regexp.MustCompile(`([A-Z]+s?|[A-Z]?[a-z]+)[^A-Za-z]*$`)

func mayCount(name string) bool {
	match := lastWord.FindStringSubmatch(name)
	if match == nil {
		return true
	}
	word := strings.ToLower(match[1])
	// "users: 50" and "groups: 50" are counts, and "ports: [80]" is none.
	plural, _ := strings.CutSuffix(word, "s")
	return !slices.Contains(measures, word) && (plural == "user" || plural == "group" || !slices.Contains(measures, plural))
}

// demandOf estimates how many more objects a change of the user's asks for: the
// growth of the largest number in its spec that may be a count of something.
func demandOf(c *trace.Change) int {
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
		if value <= maxDemand && mayCount(key) {
			largest = int(value)
		}
	}
	return largest
}
