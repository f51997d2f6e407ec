package check

import (
	"regexp"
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

var ofVolumeBinding = regexp.MustCompile(`^metadata\.annotations\.(pv|volume(\.beta)?)\.kubernetes\.io/`)

// mirrors reports whether a difference only follows from others, as a status does, and what the cluster notes on a claim that it binds.
func mirrors(d state.Difference) bool {
	return state.Within(d.Path, "status") || ofVolumeBinding.MatchString(d.Path)
}
