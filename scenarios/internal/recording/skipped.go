package recording

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A reason says why a record is not replayed.
type reason struct {
	text string
	warn bool // the user would not take it for granted
}

var (
	byCluster  = reason{text: "done by the cluster's own controllers"}
	upkeep     = reason{text: "upkeep of the old cluster's Nodes and system objects"}
	reads      = reason{text: "reads, and earlier stages of requests"}
	noChange   = reason{text: "that changed nothing of a user's"}
	outdated   = reason{"watch events that are older than one before them; if the watch was saved newest first, reverse it", true}
	filtered   = reason{text: "outside the kinds and namespaces asked for"}
	refused    = reason{text: "refused, or dry runs"}
	chatter    = reason{text: "Events, Leases and reviews"}
	statusOnly = reason{text: "writes to status and other subresources"}
	byOperator = reason{"left to the operator under test (skipWriters overrides this guess)", true}
	byName     = reason{text: "by writers named in skipWriters"}
	noBody     = reason{"without bodies, which need the audit level RequestResponse", true}
	noState    = reason{"patches without a response that cannot be followed, which need the audit level RequestResponse", true}
	noCRD      = reason{"of kinds that have no CRD under spec.crds", true}
	noTarget   = reason{"changes to objects that the cluster made, whose names differ in a replay", true}
	unmade     = reason{"changes, unless their object exists by then, since the recording does not create it", true}
	noOwner    = reason{"owner references to objects that the replay does not make", true}
	watchError = reason{"ERROR events, after which the watch may have missed changes", true}
)

// These bound both a message and the memory behind it.
const (
	maxExamples = 5
	maxWriters  = 100
)

type tally struct {
	count    int
	examples []string
	writers  map[string]int
}

// skipped counts what was left out, by reason.
type skipped map[reason]*tally

func (s skipped) add(why reason, example string) {
	if s[why] == nil {
		s[why] = &tally{writers: map[string]int{}}
	}
	t := s[why]
	t.count++
	if example != "" && len(t.examples) < maxExamples && !slices.Contains(t.examples, example) {
		t.examples = append(t.examples, example)
	}
}

func (s skipped) reasons() []reason {
	return slices.SortedFunc(maps.Keys(s), func(a, b reason) int { return strings.Compare(a.text, b.text) })
}

func (s skipped) describe(why reason) string {
	text := fmt.Sprintf("%d %s", s[why].count, why.text)
	if examples := s[why].examples; len(examples) > 0 {
		text += ": " + strings.Join(examples, ", ")
	}
	return text
}

func (s skipped) warnings(file string) []string {
	var warnings []string
	for _, why := range s.reasons() {
		if why.warn {
			warnings = append(warnings, fmt.Sprintf("%s: skipped %s", file, s.describe(why)))
		}
	}
	return warnings
}

func (s skipped) String() string {
	var parts []string
	for _, why := range s.reasons() {
		parts = append(parts, s.describe(why))
	}
	return "skipped " + strings.Join(parts, "; ")
}
