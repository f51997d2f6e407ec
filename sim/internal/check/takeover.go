package check

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Takeover asks about an operator that adopts, overwrites or deletes an object of the user's, which has
// the name of a child, and about one that deletes any such object in a namespace that it has made.
// Some operators adopt on purpose, so this is always a question.
const Takeover Name = "takeover"

var takeover = &Check{Name: Takeover, OptIn: true, Judge: func(o *Outcome, lab Lab) []*Failure {
	if o = faultless(o, lab); !o.Passed() {
		return nil
	}
	makers := map[trace.Ref]trace.Role{}
	for _, c := range o.History {
		if c.Old == nil {
			makers[c.Object] = c.By.Role
			continue
		}
		if makers[c.Object] != trace.ByUser || isCustomGroup(c.Object.Group) || c.By.Role != trace.ByOperator || lab.Rules().Cover(Takeover, c.Object, "") {
			continue
		}
		var which string
		switch took := taking(c); {
		case took != "" && isChildsName(o, c.Object, lab):
			which = "has the name of a child"
		case took == byDeleting && makers[trace.Ref{Kind: "Namespace", Name: c.Object.Namespace}] == trace.ByOperator:
			which = "is in a Namespace that the operator made"
		default:
			continue
		}
		// One habit is behind it for every kind of child, so the kind is no part of the cause.
		return []*Failure{{
			Check: Takeover, Cause: which, Object: c.Object, Run: o, Version: c.Version, Question: true, Compared: true,
			Message: fmt.Sprintf("%s %s the user's own %s, which %s", c.By.Name, taking(c), c.Object, which),
		}}
	}
	return nil
}}

const byDeleting = "deleted"

// taking says how a change takes an object from whoever made it. It is empty for one that leaves its owners and its content alone.
func taking(c *trace.Change) string {
	if c.New == nil || startsDeletion(c) {
		return byDeleting
	}
	for _, owner := range c.New.GetOwnerReferences() {
		if !slices.ContainsFunc(c.Old.GetOwnerReferences(), func(old metav1.OwnerReference) bool { return old.UID == owner.UID }) {
			return fmt.Sprintf("made %s %s an owner of", owner.Kind, owner.Name)
		}
	}
	for _, d := range state.Changed(c) {
		if !state.Within(d.Path, "metadata") && !state.Within(d.Path, "status") {
			return "changed " + d.Path + " of"
		}
	}
	return ""
}

// isChildsName reports whether the operator makes an object itself, if the user applies all that a run did but for that.
func isChildsName(o *Outcome, object trace.Ref, lab Lab) bool {
	var others step.Intent
	for _, s := range o.Plan.Steps {
		if s.Verb == step.Apply && others.Index(s.Object) < 0 && (s.Object.GetKind() != object.Kind || s.Object.GetName() != object.Name) {
			others = append(others, s.Object)
		}
	}
	return slices.ContainsFunc(lab.Recall(freshPlan(o, others, 0)).History, func(c *trace.Change) bool {
		return c.Object == object && c.Old == nil && c.By.Role == trace.ByOperator
	})
}
