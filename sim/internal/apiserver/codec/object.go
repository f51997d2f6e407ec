package codec

import (
	"maps"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// Object is a typed struct for a built-in kind, and *unstructured.Unstructured for a custom one.
type Object = kinds.Object

// DeepCopy returns a copy that shares nothing with obj.
func DeepCopy(obj Object) Object {
	return obj.DeepCopyObject().(Object)
}

// ShallowCopy returns a copy whose top-level and metadata fields can be set without changing obj.
func ShallowCopy(obj Object) Object {
	if u, ok := obj.(*unstructured.Unstructured); ok {
		content := maps.Clone(u.Object)
		if metadata, ok := content["metadata"].(map[string]any); ok {
			content["metadata"] = maps.Clone(metadata)
		}
		return &unstructured.Unstructured{Object: content}
	}
	source := reflect.ValueOf(obj).Elem()
	copied := reflect.New(source.Type())
	copied.Elem().Set(source)
	return copied.Interface().(Object)
}

// CopyContent copies a custom object's content so that it can be pruned and defaulted in place.
// Neither reaches within the metadata's fields, so those stay shared.
func CopyContent(content map[string]any) map[string]any {
	copied := make(map[string]any, len(content))
	for name, value := range content {
		if metadata, ok := value.(map[string]any); ok && name == "metadata" {
			copied[name] = maps.Clone(metadata)
		} else {
			copied[name] = runtime.DeepCopyJSONValue(value)
		}
	}
	return copied
}

// Assign overwrites obj with a shallow copy of source, which has the same Go type.
func Assign(obj, source Object) {
	reflect.ValueOf(obj).Elem().Set(reflect.ValueOf(source).Elem())
}

// SameMetadata says whether two objects of one Go type have the same metadata, but for its generation and managedFields.
func SameMetadata(a, b Object) bool {
	if u, ok := a.(*unstructured.Unstructured); ok {
		ours, _ := u.Object["metadata"].(map[string]any)
		theirs, _ := b.(*unstructured.Unstructured).Object["metadata"].(map[string]any)
		for name, value := range ours {
			if other, ok := theirs[name]; !ok || name != "generation" && name != "managedFields" && !EqualJSON(value, other) {
				return false
			}
		}
		return len(ours) == len(theirs)
	}
	metadata := func(obj Object) *metav1.ObjectMeta {
		m := *obj.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta)
		m.Generation, m.ManagedFields = 0, nil
		return &m
	}
	return reflect.DeepEqual(metadata(a), metadata(b))
}

// EqualJSON says whether two decoded JSON values have the same encoding.
func EqualJSON(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && equalMaps(a, b)
	case []any:
		b, ok := b.([]any)
		return ok && equalLists(a, b)
	case int64:
		if b, ok := b.(float64); ok {
			return float64(a) == b
		}
	case float64:
		if b, ok := b.(int64); ok {
			return a == float64(b)
		}
	}
	return a == b
}

func equalMaps(a, b map[string]any) bool {
	return SameMap(a, b) || maps.EqualFunc(a, b, EqualJSON)
}

func equalLists(a, b []any) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range a {
		if !EqualJSON(a[i], b[i]) {
			return false
		}
	}
	return true
}

// SameMap says whether a and b are one map, which spares a comparison of their contents.
func SameMap[V any](a, b map[string]V) bool {
	return reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer()
}
