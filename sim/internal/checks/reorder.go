package checks

import (
	"fmt"
	"maps"
	"regexp"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// loopReorders is how many writes in a row, each only reordering, make a loop.
// Such a loop may end by chance, long before it reaches loopWrites: a small map
// often gives the same order twice.
const loopReorders = 3

// reordering finds an object whose latest changes did nothing but reorder it.
func (w *written) reordering() *Failure {
	var latest []state.Difference
	for _, c := range w.latest {
		if c == nil || c.By.Role != trace.ByOperator || c.Old == nil || c.New == nil {
			return nil
		}
	}
	for i, c := range w.latest {
		differences := state.Diff(c.Object, state.Content(c.Old), state.Content(c.New))
		if !onlyReorder(differences) {
			return nil
		}
		if i == 0 {
			latest = differences
		}
	}
	return reordered(latest)
}

var (
	position   = regexp.MustCompile(`\[\d+\]`)
	separators = regexp.MustCompile(`[\s,;|\[\]{}]+`)
)

// onlyReorder reports whether the differences just move the items of lists
// about, or those of a text that lists things.
func onlyReorder(differences []state.Difference) bool {
	was, is := map[string]int{}, map[string]int{}
	for _, d := range differences {
		field := fmt.Sprint(d.Object, position.ReplaceAllString(d.Path, ""))
		for _, item := range separators.Split(fmt.Sprint(d.Was), -1) {
			was[field+" "+item]++
		}
		for _, item := range separators.Split(fmt.Sprint(d.Is), -1) {
			is[field+" "+item]++
		}
	}
	return len(differences) > 0 && maps.Equal(was, is)
}

func reordered(differences []state.Difference) *Failure {
	d := differences[0]
	field := d.Path
	if positions := position.FindAllStringIndex(field, -1); positions != nil {
		field = field[:positions[len(positions)-1][0]]
	}
	return &Failure{
		Check: HotLoop, Cause: d.Object.Kind, Object: d.Object, Field: field, Diff: state.Render(differences),
		Message: fmt.Sprintf("%s of %s is written again with the same items in another order, and each such write brings on a reconcile; "+
			"sort what comes from a map or from a cache's list", field, d.Object),
	}
}
