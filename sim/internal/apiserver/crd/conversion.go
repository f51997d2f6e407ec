package crd

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/webhook/conversion"
)

// AssumeConversion points a CRD at the /convert webhook if it names no strategy and its Go types
// convert themselves. controller-gen writes such CRDs, and kustomize adds the webhook on deployment.
func AssumeConversion(c *unstructured.Unstructured, schemes []*runtime.Scheme) {
	spec, _ := c.Object["spec"].(map[string]any)
	group, _ := spec["group"].(string)
	kind, _, _ := unstructured.NestedString(spec, "names", "kind")
	converts := func(scheme *runtime.Scheme) bool {
		return isConvertible(scheme, schema.GroupKind{Group: group, Kind: kind})
	}
	if spec == nil || spec["conversion"] != nil || !slices.ContainsFunc(schemes, converts) {
		return
	}
	service := map[string]any{"namespace": "system", "name": "webhook-service", "path": "/convert"}
	spec["conversion"] = map[string]any{
		"strategy": "Webhook",
		"webhook":  map[string]any{"conversionReviewVersions": []any{"v1"}, "clientConfig": map[string]any{"service": service}},
	}
}

func isConvertible(scheme *runtime.Scheme, kind schema.GroupKind) bool {
	for known := range scheme.AllKnownTypes() {
		if known.GroupKind() == kind {
			example, _ := scheme.New(known)
			convertible, err := conversion.IsConvertible(scheme, example)
			return convertible && err == nil
		}
	}
	return false
}
