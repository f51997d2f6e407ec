// Package crdschema reads the schema of a custom kind from the files of its
// CustomResourceDefinition, and judges objects by it with the API server's own
// libraries. Webhooks are not asked.
package crdschema

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/reconsim/reconsim/internal/input"
)

// Formats has examples of the string formats that the server checks.
var Formats = map[string][]string{
	"byte":      {"YWxwaGE=", "YnJhdm8="},
	"cidr":      {"192.0.2.0/24", "2001:db8::/32"},
	"date":      {"2025-01-02", "2030-11-30"},
	"date-time": {"2025-01-02T03:04:05Z", "2030-11-30T23:59:00Z"},
	"datetime":  {"2025-01-02T03:04:05Z", "2030-11-30T23:59:00Z"},
	"duration":  {"30s", "5m", "1h"},
	"email":     {"alpha@example.com", "bravo@example.org"},
	"hostname":  {"alpha.example.com", "bravo.example.org"},
	"ipv4":      {"192.0.2.1", "198.51.100.2"},
	"ipv6":      {"2001:db8::1", "2001:db8::2"},
	"mac":       {"00:00:5e:00:53:01", "00:00:5e:00:53:02"},
	"uri":       {"https://alpha.example.com", "https://example.org/bravo"},
	"uuid":      {"6f1c2a34-5b6d-4e7f-8a9b-0c1d2e3f4a5b", "0a1b2c3d-4e5f-4a6b-9c8d-7e6f5a4b3c2d"},
}

// A Definition is one version of a custom kind, ready to judge objects.
type Definition struct {
	Namespaced bool
	Root       *structural.Structural
	// Rules are the CEL rules, or nil.
	Rules   *cel.Validator
	openAPI validation.SchemaValidator
}

// Find returns the definition of a kind among objects, or nil if none defines it.
// Of two, the later counts, as it does in the cluster.
func Find(objects []input.Object, kind schema.GroupVersionKind) (*Definition, error) {
	for _, object := range slices.Backward(objects) {
		if !defines(object.Unstructured, kind.GroupKind()) {
			continue
		}
		d, err := parse(object.Unstructured, kind.Version)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", object.File, object.Line, err)
		}
		return d, nil
	}
	return nil, nil
}

func defines(crd *unstructured.Unstructured, kind schema.GroupKind) bool {
	group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
	name, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
	return crd.GetKind() == "CustomResourceDefinition" && group == kind.Group && name == kind.Kind
}

func parse(object *unstructured.Unstructured, version string) (*Definition, error) {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd); err != nil {
		return nil, err
	}
	for _, v := range crd.Spec.Versions {
		if v.Name == version && v.Served && v.Schema != nil && v.Schema.OpenAPIV3Schema != nil {
			return New(v.Schema.OpenAPIV3Schema, crd.Spec.Scope == apiextensionsv1.NamespaceScoped)
		}
	}
	return nil, fmt.Errorf("%s serves no version %q with a schema: change the sample's apiVersion", crd.Name, version)
}

// New returns the definition that has a schema.
func New(external *apiextensionsv1.JSONSchemaProps, namespaced bool) (*Definition, error) {
	var props apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(external, &props, nil); err != nil {
		return nil, err
	}
	root, err := structural.NewStructural(&props)
	if err != nil {
		return nil, err
	}
	if errs := structural.ValidateStructural(nil, root); len(errs) > 0 {
		return nil, fmt.Errorf("the schema is not structural: %w", errs.ToAggregate())
	}
	openAPI, _, err := validation.NewSchemaValidator(&props)
	if err != nil {
		return nil, err
	}
	return &Definition{namespaced, root, cel.NewValidator(root, true, celconfig.PerCallLimit), openAPI}, nil
}

// Check says why the server would refuse the object, as a create if old is nil
// and otherwise as an update.
func (d *Definition) Check(object, old map[string]any) error {
	stored := Defaulted(d.Root, object).(map[string]any)
	errs := validation.ValidateCustomResource(nil, stored, d.openAPI)
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, d.Root, stored)...)
	if len(errs) > 0 {
		return errs.ToAggregate()
	}
	if old == nil {
		return CheckRules(d.Rules, d.Root, stored, nil)
	}
	return CheckRules(d.Rules, d.Root, stored, Defaulted(d.Root, old))
}

// Defaulted returns a copy of the value as the server would store it.
func Defaulted(s *structural.Structural, value any) any {
	value = runtime.DeepCopyJSONValue(value)
	defaulting.PruneNonNullableNullsWithoutDefaults(value, s)
	defaulting.Default(value, s)
	return value
}

// CheckRules says which of the rules, which may be nil, a value breaks.
func CheckRules(rules *cel.Validator, s *structural.Structural, value, old any) error {
	if rules == nil {
		return nil
	}
	errs, _ := rules.Validate(context.Background(), nil, s, value, old, celconfig.RuntimeCELCostBudget)
	return errs.ToAggregate()
}
