package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

// NoEffect asks about an edit of a spec that changes nothing anywhere. A field may count
// only together with another, so this is always a question.
const NoEffect Name = "no-effect"

var noEffect = &Check{Name: NoEffect, OptIn: true, Judge: func(o *Outcome, lab Lab) (failures []*Failure) {
	if o = faultless(o, lab); !o.Passed() {
		return nil
	}
	for i := 1; i < len(o.Rests); i++ {
		failures = appendOne(failures, inertEdit(o, o.Rests[i-1], o.Rests[i], lab))
	}
	return failures
}}

func inertEdit(o *Outcome, before, after Rest, lab Lab) *Failure {
	between, changes := stepsUpTo(o, after)[len(stepsUpTo(o, before)):], o.History[before.Changes:after.Changes]
	i := slices.IndexFunc(changes, func(c *trace.Change) bool { return c.By.Role == trace.ByUser })
	if len(between) != 2 || between[0].Verb != step.Patch || !isCustom(between[0].Object) || i < 0 {
		return nil
	}
	object, edited := changes[i].Object, state.Changed(changes[i])
	if len(edited) == 0 || !state.Within(edited[0].Path, "spec") {
		return nil
	}
	if slices.ContainsFunc(changes, hasEffect) {
		return ignoredZero(o, before, after, edited[0])
	}
	earlier, later := requeuesOf(o.Trace[:before.Entries], object), requeuesOf(o.Trace[before.Entries:after.Entries], object)
	if slices.ContainsFunc(before.State.Changes(after.State), func(d state.Difference) bool { return d.Object.Group == state.ExternalGroup }) ||
		reschedules(o, edited[0].Path, changes) || changesAPeriod(earlier, later) || movesATimer(earlier, later, edited[0]) {
		return nil
	}
	// A field that counts only in a new object, or only later, is not without effect.
	for _, r := range []Rest{before, after} {
		if intent, ok := intentAt(o, r); !ok || len(unlikeFresh(o, r.State, intent, 2, lab, func(d state.Difference) bool { return !isHash(d) })) > 0 {
			return nil
		}
	}
	field := state.General(edited[0].Path)
	return &Failure{
		Check: NoEffect, Cause: object.Kind + " " + field, Object: object, Field: field, Diff: state.RenderSides("before the edit", "after it", edited),
		Message: fmt.Sprintf("an edit of %s of %s changes nothing: no other object, no status and no outside service", field, object),
		Run:     o, Entries: after.Entries, Question: true, Compared: true,
	}
}

// ignoredZero finds a count that is set to zero and brings more Pods, as when zero is taken for no value.
func ignoredZero(o *Outcome, before, after Rest, edit state.Difference) *Failure {
	if fmt.Sprint(edit.Is) != "0" || edit.Was == nil || !vary.IsCount(edit.Path) {
		return nil
	}
	pods := func(r Rest) int {
		return len(slices.DeleteFunc(livesIn(o.History[:r.Changes]), func(l *life) bool { return !l.running() }))
	}
	was, is, field := pods(before), pods(after), state.General(edit.Path)
	if is <= was {
		return nil // The count may be of something else.
	}
	return &Failure{
		Check: NoEffect, Cause: edit.Object.Kind + " " + field, Object: edit.Object, Field: field, Run: o, Entries: after.Entries, Question: true, Compared: true,
		Message: fmt.Sprintf("an edit of %s of %s to 0 raises the number of Pods from %d to %d, as if the field had no value", field, edit.Object, was, is),
	}
}

func hasEffect(c *trace.Change) bool {
	return c.By.Role == trace.ByOperator && slices.ContainsFunc(state.Change(c.Object, state.Lasting(c.Old), state.Lasting(c.New)), func(d state.Difference) bool {
		return !isHash(d)
	})
}

var hash = regexp.MustCompile(`^[0-9a-f]{8,}$`)

// isHash reports whether a difference is in an object's note of which spec it was made for.
func isHash(d state.Difference) bool {
	text, _ := d.Is.(string)
	return strings.HasPrefix(d.Path, "metadata.annotations.") && (hash.MatchString(text) || strings.Contains(d.Path, "last-applied"))
}
