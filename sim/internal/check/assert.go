package check

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Assertion judges an Assert or an Error step. Its error is about the step itself.
func Assertion(ctx context.Context, cluster client.Reader, s *step.Step) (*Failure, error) {
	candidates, err := candidatesOf(ctx, cluster, s.Object)
	if meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("%s: the cluster has no such kind; check the apiVersion and kind, or add its CRD: %w", s.Title(), err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Title(), err)
	}
	f := OfStep(s, "")
	f.Object = refOf(s.Object)
	nearest, differences := nearestTo(s.Object, candidates)
	switch {
	case s.Verb == step.Error && nearest != nil && len(differences) == 0:
		f.Message = fmt.Sprintf("%s: at rest, %s is there and matches", s.Title(), refOf(nearest))
	case s.Verb == step.Error && nearest != nil:
		return nearMiss(s, differences), nil
	case s.Verb == step.Assert && nearest == nil:
		f.Message = fmt.Sprintf("%s: at rest, there is no %s", s.Title(), s.Subject())
	case s.Verb == step.Assert && len(differences) > 0:
		d := differences[0]
		f.Message = fmt.Sprintf("%s: at rest, %s is %s, not %s%s", s.Title(), d.Path, d.Show(d.Is), d.Show(d.Was), lengthsOf(d))
		f.Field, f.Diff = d.Path, state.RenderSides("expected", "found at rest", differences)
	default:
		return nil, nil
	}
	return f, nil
}

// lengthsOf is for a list that has more items than were asked for, which are easily cut from what is shown.
func lengthsOf(d state.Difference) string {
	wanted, _ := d.Was.([]any)
	found, _ := d.Is.([]any)
	if len(wanted) == 0 || len(found) <= len(wanted) {
		return ""
	}
	return fmt.Sprintf("; it has %d items, and a list must be given whole: to ask about one item, use a CEL expression", len(found))
}

func refOf(obj *unstructured.Unstructured) trace.Ref {
	gvk := obj.GroupVersionKind()
	return trace.Ref{Group: gvk.Group, Kind: gvk.Kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

func candidatesOf(ctx context.Context, cluster client.Reader, want *unstructured.Unstructured) ([]unstructured.Unstructured, error) {
	namespace := want.GetNamespace()
	if namespace == "" {
		namespace = metav1.NamespaceDefault
	}
	if want.GetName() == "" {
		all := &unstructured.UnstructuredList{}
		all.SetGroupVersionKind(want.GroupVersionKind())
		err := cluster.List(ctx, all, client.InNamespace(namespace), client.MatchingLabels(want.GetLabels()))
		return all.Items, err
	}
	one := unstructured.Unstructured{}
	one.SetGroupVersionKind(want.GroupVersionKind())
	err := cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: want.GetName()}, &one)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return []unstructured.Unstructured{one}, err
}

func nearestTo(want *unstructured.Unstructured, candidates []unstructured.Unstructured) (nearest *unstructured.Unstructured, least []state.Difference) {
	wanted := want.DeepCopy()
	wanted.SetNamespace("") // The candidates are from there, or have none.
	for i := range candidates {
		differences := lacks(refOf(&candidates[i]), "", wanted.Object, candidates[i].Object)
		if nearest == nil || len(differences) < len(least) {
			nearest, least = &candidates[i], differences
		}
	}
	return nearest, least
}

// lacks returns the parts of want that got does not have.
func lacks(object trace.Ref, path string, want, got any) []state.Difference {
	var found []state.Difference
	switch want := want.(type) {
	case map[string]any:
		if fields, ok := got.(map[string]any); ok || got == nil {
			for _, key := range slices.Sorted(maps.Keys(want)) {
				found = append(found, lacks(object, strings.TrimPrefix(path+"."+key, "."), want[key], fields[key])...)
			}
			return found
		}
	case []any:
		if items, ok := got.([]any); (ok || got == nil) && len(items) == len(want) {
			for i := range want {
				found = append(found, lacks(object, fmt.Sprintf("%s[%d]", path, i), want[i], items[i])...)
			}
			return found
		}
	default:
		if sameScalar(want, got) {
			return nil
		}
	}
	return []state.Difference{{Object: object, Path: path, Was: want, Is: got}}
}

// sameScalar takes an absent field for its zero value, which omitempty drops.
func sameScalar(want, got any) bool {
	switch got := got.(type) {
	case nil:
		return want == nil || want == false || want == "" || want == int64(0)
	case map[string]any, []any:
		return false
	case int64:
		return want == got || want == float64(got)
	case float64:
		whole, ok := want.(int64)
		return want == got || ok && float64(whole) == got
	default:
		return want == got
	}
}
