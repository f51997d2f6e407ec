package state

import (
	"fmt"
	"maps"
	"regexp"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Changed returns the fields that a change set or removed.
func Changed(c *trace.Change) []Difference { return Diff(c.Object, Content(c.Old), Content(c.New)) }

var (
	listIndex  = regexp.MustCompile(`\[\d+\]`)
	separators = regexp.MustCompile(`[\s,;|\[\]{}]+`)
)

// OnlyReorder reports whether the differences just move the items of lists
// about, or those of a text that lists things.
func OnlyReorder(differences []Difference) bool {
	was, is := map[string]int{}, map[string]int{}
	for _, d := range differences {
		field := fmt.Sprint(d.Object, listIndex.ReplaceAllString(d.Path, ""))
		for _, item := range separators.Split(fmt.Sprint(d.Was), -1) {
			was[field+" "+item]++
		}
		for _, item := range separators.Split(fmt.Sprint(d.Is), -1) {
			is[field+" "+item]++
		}
	}
	return len(differences) > 0 && maps.Equal(was, is)
}

// ListOf returns the path of the innermost list that a field is in, or else the field's own.
func ListOf(path string) string {
	if indexes := listIndex.FindAllStringIndex(path, -1); indexes != nil {
		return path[:indexes[len(indexes)-1][0]]
	}
	return path
}
