package check

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// CacheMutation fails when an operator changes an object inside its informer's cache.
const CacheMutation Name = "cache-mutation"

var cacheMutation = &Check{Name: CacheMutation, Observe: on(func(_ *View, m trace.Mutation) *Failure {
	differences := state.Diff(m.Object, state.Content(m.Before), state.Content(m.After))
	field := "metadata"
	if len(differences) > 0 {
		field = differences[0].Path
	}
	return &Failure{
		Check: CacheMutation, Cause: m.Object.Kind, Object: m.Object, Field: field, Diff: state.RenderSides("expected, as the server sent it", "found in the cache", differences),
		Message: fmt.Sprintf("%s changed %s of %s inside its informer's cache; DeepCopy an object before changing it", m.Operator, field, m.Object),
	}
})}
