package check

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/shape"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Unmatched warns of something that the user wrote and that matched nothing, so that it tested nothing.
const Unmatched Name = "unmatched"

var unmatched = &Check{Name: Unmatched, OnlyWarns: true}

// nearMiss warns of an Error step that has passed only on what its author is unlikely to have meant.
func nearMiss(s *step.Step, differences []state.Difference) *Failure {
	var why string
	for _, d := range differences {
		switch {
		case s.FromStruct() && shape.IsZero(d.Was):
			why = d.Path + " is not the zero that its Go type writes; give an unstructured object to leave that out"
		case holdsAll(d):
			why = d.Path + " has more items than were given, and a list matches only one of the same length; use CEL or sim.Expect to look for an item"
		default:
			return nil
		}
	}
	return passedOnly(s, why)
}

// inNoNamespace warns of an Error step that looks into a namespace which the run has never had.
func inNoNamespace(ctx context.Context, cluster client.Reader, s *step.Step, history []*trace.Change) *Failure {
	name := s.Object.GetNamespace()
	namespace := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace"}}
	if name == "" || cluster.Get(ctx, client.ObjectKey{Name: name}, namespace) == nil ||
		slices.ContainsFunc(history, func(c *trace.Change) bool { return c.Object.Kind == "Namespace" && c.Object.Name == name }) {
		return nil
	}
	return passedOnly(s, fmt.Sprintf("there has never been a namespace %q", name))
}

func passedOnly(s *step.Step, why string) *Failure {
	return &Failure{Check: Unmatched, Cause: fmt.Sprint("step ", s.Index+1), Warning: true, Message: s.Title() + ": it passed only because " + why}
}

// holdsAll reports whether a list has every item that was wanted.
func holdsAll(d state.Difference) bool {
	wanted, _ := d.Was.([]any)
	items, _ := d.Is.([]any)
	return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(want any) bool {
		return !slices.ContainsFunc(items, func(item any) bool { return len(lacks(d.Object, "", want, item)) == 0 })
	})
}
