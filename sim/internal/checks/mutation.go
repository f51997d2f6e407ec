package checks

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Mutated describes an object that an operator changed inside its informer's cache.
func Mutated(operator string, object trace.Ref, before, after state.Fields) *Failure {
	differences := state.Diff(object, before, after)
	field := "metadata"
	if len(differences) > 0 {
		field = differences[0].Path
	}
	return &Failure{
		Check: CacheMutation, Cause: object.Kind, Object: object, Field: field, Diff: state.Render(differences),
		Message: fmt.Sprintf("%s changed %s of %s inside its informer's cache; DeepCopy an object before changing it", operator, field, object),
	}
}
