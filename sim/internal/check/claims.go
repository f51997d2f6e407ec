package check

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A claim holds data, so Kubernetes and many operators let it outlive what it was made for.
const claim = "PersistentVolumeClaim"

// isKeptClaim reports whether a difference is a claim that Kubernetes made, and keeps by design.
// An operator that answers the user's deletion by deleting other claims does not mean to keep it.
func isKeptClaim(o *Outcome, d state.Difference) bool {
	if d.Object.Kind != claim || !isWhole(d) || d.Is == nil {
		return false
	}
	byUser := usersChanges(o.History)
	answersDeletion := func(c *trace.Change) bool {
		return len(byUser) > 0 && startsDeletion(byUser[len(byUser)-1]) && c.Version > byUser[len(byUser)-1].Version
	}
	return !slices.ContainsFunc(o.History, func(c *trace.Change) bool {
		return c.Object.Kind == claim && c.By.Role == trace.ByOperator && (c.Old == nil || startsDeletion(c) && answersDeletion(c))
	})
}

// isClaimSize reports whether a difference is in the size of a claim, or of a StatefulSet's template of one. Kubernetes lets no claim shrink.
func isClaimSize(d state.Difference) bool {
	const size = "spec.resources.requests.storage"
	field := d.Object.Kind + " " + state.General(d.Path)
	return field == claim+" "+size || field == "StatefulSet spec.volumeClaimTemplates."+size
}

// isGrownClaim reports whether a difference is in a claim that is larger than it now need be.
func isGrownClaim(d state.Difference) bool {
	if !isClaimSize(d) {
		return false
	}
	was, wasErr := resource.ParseQuantity(fmt.Sprint(d.Was))
	is, isErr := resource.ParseQuantity(fmt.Sprint(d.Is))
	return wasErr == nil && isErr == nil && is.Cmp(was) > 0
}

// keepsClaims reports whether the user has deleted all custom objects, the operator lets their claims outlive
// them, and a run differs in no other whole object. Which claims there are then depends on how far the work had come.
func (b *Baseline) keepsClaims(o *Outcome, differences []state.Difference) bool {
	intent, ok := intentAt(o, *o.End)
	isKept := func(left state.Object) bool {
		return left.Ref.Kind == claim && !slices.ContainsFunc(intent, func(own *unstructured.Unstructured) bool { return own.GetName() == left.Ref.Name })
	}
	return ok && !slices.ContainsFunc(intent, isCustom) && slices.ContainsFunc(b.Runs[0].End.State, isKept) &&
		slices.ContainsFunc(o.Plan.Steps, func(s *step.Step) bool { return s.Verb == step.Delete && isCustom(s.Object) }) &&
		!slices.ContainsFunc(differences, func(d state.Difference) bool { return isWhole(d) && d.Object.Kind != claim })
}
