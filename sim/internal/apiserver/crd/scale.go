package crd

import (
	"fmt"
	"maps"
	"math"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// NoReplicas is what a scale subresource reads from an object that lacks the field.
const NoReplicas = math.MinInt32

func (v *Version) getScale(obj kinds.Object) (spec, status int32, selector string) {
	wanted, found, _ := unstructured.NestedInt64(content(obj), v.ReplicasPath...)
	if !found {
		wanted = NoReplicas
	}
	actual, _, _ := unstructured.NestedInt64(content(obj), splitPath(v.scale.StatusReplicasPath)...)
	if v.scale.LabelSelectorPath != nil {
		selector, _, _ = unstructured.NestedString(content(obj), splitPath(*v.scale.LabelSelectorPath)...)
	}
	return int32(wanted), int32(actual), selector //nolint:gosec // validation keeps both within range
}

// setScale copies the maps on the way to the field, which obj may share with a stored object.
func (v *Version) setScale(obj kinds.Object, replicas int32) {
	parent, last := content(obj), len(v.ReplicasPath)-1
	for _, name := range v.ReplicasPath[:last] {
		shared, _ := parent[name].(map[string]any)
		own := make(map[string]any, len(shared)+1)
		maps.Copy(own, shared)
		parent[name], parent = own, own
	}
	parent[v.ReplicasPath[last]] = int64(replicas)
}

func (v *Version) validateScaleSpec(content map[string]any) field.ErrorList {
	if v.scale == nil {
		return nil
	}
	return validateReplicas(content, v.scale.SpecReplicasPath)
}

func (v *Version) validateScaleStatus(content map[string]any) field.ErrorList {
	if v.scale == nil {
		return nil
	}
	errs := validateReplicas(content, v.scale.StatusReplicasPath)
	if path := v.scale.LabelSelectorPath; path != nil {
		if selector, _, err := unstructured.NestedString(content, splitPath(*path)...); err != nil {
			errs = append(errs, field.Invalid(field.NewPath(*path), selector, err.Error()))
		}
	}
	return errs
}

func validateReplicas(content map[string]any, path string) field.ErrorList {
	var problem string
	replicas, _, err := unstructured.NestedInt64(content, splitPath(path)...)
	switch {
	case err != nil:
		problem = err.Error()
	case replicas < 0:
		problem = "should be a non-negative integer"
	case replicas > math.MaxInt32:
		problem = fmt.Sprintf("should be less than or equal to %d", math.MaxInt32)
	default:
		return nil
	}
	return field.ErrorList{field.Invalid(field.NewPath(path), replicas, problem)}
}
