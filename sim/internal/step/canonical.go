package step

import (
	"encoding/base64"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

// asStored rewrites the values of an object as the API server does, so that a manifest
// matches what it was applied as: a CPU of 0.5 is "500m", and a Secret's stringData is data.
func asStored(object *unstructured.Unstructured) {
	typed, err := scheme.Scheme.New(object.GroupVersionKind())
	if err != nil || runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed) != nil {
		return
	}
	if stored, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed); err == nil {
		respell(object.Object, stored)
	}
	if IsSecret(object) {
		encodeStringData(object)
	}
}

// IsSecret reports whether an object is a Secret.
func IsSecret(o *unstructured.Unstructured) bool {
	return o.GetAPIVersion() == "v1" && o.GetKind() == "Secret"
}

// respell gives each value that was written the spelling of the one that was stored. It adds none.
func respell(written, stored any) any {
	switch written := written.(type) {
	case map[string]any:
		fields, _ := stored.(map[string]any)
		for key, value := range written {
			written[key] = respell(value, fields[key])
		}
	case []any:
		items, _ := stored.([]any)
		for i := range min(len(written), len(items)) {
			written[i] = respell(written[i], items[i])
		}
	case string, int64, float64:
		if text, ok := stored.(string); ok {
			return text
		}
	}
	return written
}

func encodeStringData(secret *unstructured.Unstructured) {
	texts, _, _ := unstructured.NestedStringMap(secret.Object, "stringData")
	for key, text := range texts {
		if secret.Object["data"] == nil {
			secret.Object["data"] = map[string]any{}
		}
		_ = unstructured.SetNestedField(secret.Object, base64.StdEncoding.EncodeToString([]byte(text)), "data", key) // data is a map, or it would not have converted
		unstructured.RemoveNestedField(secret.Object, "stringData")
	}
}
