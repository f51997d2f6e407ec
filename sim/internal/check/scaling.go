package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// rolledByScaling finds an edit of a count that also replaces a Pod by one which would run just as it did.
func rolledByScaling(o *Outcome) *Failure {
	for from, to := range o.spans(o.End.Changes) {
		work := o.History[from:to]
		edit, count := editedCount(work)
		if edit == nil {
			continue
		}
		lives := livesIn(o.History[:to])
		before, after := runningIn(livesIn(o.History[:from])), runningIn(lives)
		if len(before) == len(after) {
			continue
		}
		slices.Reverse(after) // The first new ones may be those that the edit asked for.
		for _, old := range lives {
			if old.born.Version > edit.Version || old.doomed == nil || old.doomed.Version < edit.Version || len(old.changesUnder(work)) > 0 {
				continue
			}
			if j := slices.IndexFunc(after, func(l *life) bool { return l.born.Version > edit.Version && runsAlike(old, l) }); j >= 0 {
				return &Failure{
					Check: NeedlessDelete, Cause: "Pod rolled", Object: old.born.Object, Run: o, Question: true, Compared: true,
					Version: max(old.doomed.Version, after[j].born.Version), Shown: []uint64{after[j].born.Version},
					Message: fmt.Sprintf("%s was replaced by one with the same spec and the same data, though only %s had changed", old.born.Object, count),
				}
			}
		}
	}
	return nil
}

// editedCount returns the user's change and its field, if all that the user did was to change one number.
func editedCount(changes []*trace.Change) (*trace.Change, string) {
	byUser := usersChanges(changes)
	if len(byUser) != 1 || byUser[0].Old == nil || byUser[0].New == nil {
		return nil, ""
	}
	if edited := state.Changed(byUser[0]); len(edited) == 1 {
		if _, isNumber := edited[0].Is.(int64); isNumber {
			return byUser[0], edited[0].Path
		}
	}
	return nil, ""
}

func runningIn(lives []*life) []*life {
	return slices.DeleteFunc(slices.Clone(lives), func(l *life) bool { return !l.running() })
}

// runsAlike reports whether two Pods were made with one spec, but for the name of the token's volume.
func runsAlike(a, b *life) bool {
	differences := state.Diff(a.born.Object, state.Content(a.born.Latest()), state.Content(b.born.Latest()))
	return a.Namespace == b.Namespace && !slices.ContainsFunc(differences, func(d state.Difference) bool {
		name, _ := d.Was.(string)
		return state.Within(d.Path, "spec") && !strings.HasPrefix(name, kinds.TokenVolumePrefix)
	})
}
