// Package nearest tells someone who misspelled a name which one they may have meant.
package nearest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxListed is the most names that an error spells out.
const maxListed = 20

// Unknown returns the error for a name that is not among the valid ones. What says what it names, such as "field".
func Unknown(what, name string, valid []string) error {
	message := fmt.Sprintf("unknown %s %q", what, name)
	if match := Closest(name, valid); match != "" {
		message += fmt.Sprintf("; did you mean %q?", match)
	}
	if len(valid) > 0 && len(valid) <= maxListed {
		message += fmt.Sprintf(" (valid: %s)", strings.Join(valid, ", "))
	}
	return errors.New(message)
}

// Check returns [Unknown] unless the name is valid.
func Check(what, name string, valid []string) error {
	if slices.Contains(valid, name) {
		return nil
	}
	return Unknown(what, name, valid)
}

// Closest returns the valid name that is most like the given one, or "" if none is within half its length of it.
func Closest(name string, valid []string) string {
	best, least := "", len(name)/2+2
	for _, candidate := range valid {
		if len(name) > 2*len(candidate)+1 {
			continue // too far off, and a huge name would take long to measure
		}
		d := distance(strings.ToLower(name), strings.ToLower(candidate))
		if d < least && d <= max(len(candidate), len(name))/2 {
			best, least = candidate, d
		}
	}
	return best
}

// distance counts the insertions, deletions and replacements that turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal, row[j+1] = row[j+1], min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
