package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Overwritten asks about an operator that changes what is the user's: the spec of a custom object
// that the user made, or an annotation that the user put on a child. Some mean to, so this is always a question.
const Overwritten Name = "overwritten"

var overwritten = &Check{Name: Overwritten, OptIn: true, Judge: func(o *Outcome, lab Lab) (failures []*Failure) {
	if o = faultless(o, lab); !o.Passed() {
		return nil
	}
	byUser := map[trace.Ref][]*trace.Change{}
	for _, c := range o.History {
		switch {
		case c.New == nil:
			delete(byUser, c.Object)
		case c.By.Role == trace.ByUser:
			byUser[c.Object] = append(byUser[c.Object], c)
		case c.By.Role == trace.ByOperator && len(byUser[c.Object]) > 0:
			for _, d := range takenFrom(byUser[c.Object], c) {
				failures = append(failures, &Failure{
					Check: Overwritten, Cause: c.Object.Kind, Object: c.Object, Field: state.General(d.Path), Message: overwrittenMessage(d),
					Diff: state.RenderSides("as the user left it", "as the operator wrote it", []state.Difference{d}),
					Run:  o, Version: c.Version, Question: true, Compared: true,
				})
			}
		}
	}
	return failures
}}

// takenFrom returns what an operator's change does to the user's part of an object, which the user has changed so.
func takenFrom(byUser []*trace.Change, c *trace.Change) []state.Difference {
	if madeByUser := byUser[0].Old == nil; !madeByUser {
		return slices.DeleteFunc(state.Changed(c), func(d state.Difference) bool { return d.Is != nil || !isUsersAnnotation(byUser, d.Path) })
	}
	if !isCustomGroup(c.Object.Group) || c.Old.GetGeneration() == c.New.GetGeneration() {
		return nil
	}
	return slices.DeleteFunc(state.Changed(c), func(d state.Difference) bool { return !state.Within(d.Path, "spec") || spellAlike(d.Was, d.Is) })
}

func isUsersAnnotation(byUser []*trace.Change, path string) bool {
	return strings.Contains(path, "metadata.annotations.") && slices.ContainsFunc(byUser, func(c *trace.Change) bool {
		return slices.ContainsFunc(state.Changed(c), func(d state.Difference) bool { return d.Path == path && d.Was == nil })
	})
}

func overwrittenMessage(d state.Difference) string {
	if _, key, ok := strings.Cut(d.Path, "metadata.annotations."); ok && d.Is == nil {
		return fmt.Sprintf("the operator removed the annotation %s, which the user had put on %s", key, d.Object)
	}
	return fmt.Sprintf("the operator changed %s of the user's %s from %s to %s", d.Path, d.Object, d.Show(d.Was), d.Show(d.Is))
}
