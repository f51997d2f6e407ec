package check

import (
	"slices"

	"github.com/reconsim/reconsim/sim/internal/state"
)

// mostTelling picks the difference that a message names: the first, except that
// times, and all of a condition but its status, say less than the rest.
func mostTelling(differences []state.Difference) state.Difference {
	return differences[max(0, slices.IndexFunc(differences, func(d state.Difference) bool {
		match := conditionField.FindStringSubmatch(d.Path)
		return (match == nil || match[2] == "status") && d.Was != state.MaskedTime && d.Is != state.MaskedTime
	}))]
}
