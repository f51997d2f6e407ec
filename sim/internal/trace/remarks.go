package trace

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Remarks are what a run shows about a real main, beside its work.
type Remarks struct {
	Notes []string
	// Refused has the hosts and programs that it could not have, and Needed those that its work waited for.
	Refused, Needed []string
	// Called has what a report calls a refused address, since that differs from run to run.
	Called map[string]string
	// Missed has the files and programs that it looked for in vain, and that its image may hold.
	Missed []string
}

// generated matches the random part of a name and the ordinals of a Pod, which would make a line for each run or replica.
var generated = regexp.MustCompile(`-[bcdfghjklmnpqrstvwxz2456789]{5}\b|(-\d+)+$`)

// Lines returns the remarks for a report.
func (r Remarks) Lines() []string {
	lines := slices.Clone(r.Notes)
	for _, what := range r.Refused {
		lines = append(lines, "The operator was refused "+generated.ReplaceAllString(r.name(what), "-*")+", which is not simulated.")
	}
	return lines
}

func (r Remarks) name(refused string) string { return cmp.Or(r.Called[refused], refused) }

// Lacked returns what was refused and may have caused a failure that is told in these words.
func (r Remarks) Lacked(failure string) []string {
	var lacked []string
	for _, what := range r.Refused {
		if slices.Contains(r.Needed, what) || strings.Contains(failure, what) {
			lacked = append(lacked, r.name(what))
		}
	}
	slices.Sort(lacked)
	return slices.Compact(lacked)
}
