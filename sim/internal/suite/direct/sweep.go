package direct

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/schedule"
)

// drawEvery is the share of runs that draw their faults although a sweep is under way.
const drawEvery = 4

// sweepOf returns each fault at each of a spec's writes. The first writes of each shape come first.
func sweepOf(survey schedule.Survey) []schedule.Departure {
	var sweep []schedule.Departure
	seen := map[string]int{}
	for _, shape := range survey.Writes {
		at := func(t schedule.Type, variant string) {
			sweep = append(sweep, schedule.Departure{Type: t, Variant: variant, At: shape, Nth: seen[shape]})
		}
		if strings.Contains(shape, " update ") || strings.Contains(shape, " patch ") {
			at("conflict", "")
		}
		at("api-error", "500")
		at("lost-reply", "500")
		seen[shape]++
	}
	slices.SortStableFunc(sweep, func(a, b schedule.Departure) int { return cmp.Compare(a.Nth, b.Nth) })
	return sweep
}

// swept returns how many of that many runs are a sweep's.
func swept(runs int) int { return runs - runs/drawEvery }

// target returns the fault of a spec's sweep that the run makes, if it makes one. Specs
// often have the same writes, so each starts at another.
func target(sweep []schedule.Departure, spec, run int) (schedule.Departure, bool) {
	if run%drawEvery == drawEvery-1 || swept(run) >= len(sweep) {
		return schedule.Departure{}, false
	}
	return sweep[(swept(run)+spec)%len(sweep)], true
}
