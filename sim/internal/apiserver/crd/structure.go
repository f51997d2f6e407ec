package crd

import (
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"

	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// A structure is a version's schema in the forms that the libraries take.
type structure struct {
	*structuralschema.Structural
	source *apiextensionsv1.CustomResourceValidation
	// embeds says whether there are objects within the object, with metadata of their own.
	embeds bool
	// defaults is the part of the schema that leads to a default. It is nil if there is none.
	defaults *structuralschema.Structural
}

// newStructure cannot fail, since a valid CRD's schema is structural.
func newStructure(schema *apiextensionsv1.CustomResourceValidation) *structure {
	s := &structure{source: schema}
	structural, err := structuralschema.NewStructural(s.props())
	must(err)
	s.Structural = structural.DeepCopy()
	must(defaulting.PruneDefaults(s.Structural))
	visitor := structuralschema.Visitor{Structural: func(node *structuralschema.Structural) bool {
		s.embeds = s.embeds || node.XEmbeddedResource
		return false
	}}
	visitor.Visit(s.Structural)
	s.defaults = defaultsOf(s.Structural)
	return s
}

// props is made anew for each caller. Kept, it would be megabytes for the collector to mark again and again.
func (s *structure) props() *apiextensions.JSONSchemaProps {
	props := &apiextensions.JSONSchemaProps{}
	must(apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(s.source.OpenAPIV3Schema, props, nil))
	return props
}

// defaultsOf lets defaulting pass over the rest of a schema, of which it would copy each node that it visits.
func defaultsOf(node *structuralschema.Structural) *structuralschema.Structural {
	if node == nil {
		return nil
	}
	kept := &structuralschema.Structural{Generic: node.Generic, Items: defaultsOf(node.Items), Properties: map[string]structuralschema.Structural{}}
	if node.AdditionalProperties != nil && defaultsOf(node.AdditionalProperties.Structural) != nil {
		return node // Its named properties are needed to tell them from the others.
	}
	for name, property := range node.Properties {
		if part := defaultsOf(&property); part != nil {
			kept.Properties[name] = *part
		}
	}
	if node.Default.Object == nil && kept.Items == nil && len(kept.Properties) == 0 {
		return nil
	}
	return kept
}

func hasNull(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, field := range value {
			if hasNull(field) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, hasNull)
	}
	return value == nil
}

func must(err error) {
	if err != nil {
		panic(fmt.Sprintf("preparing the schema of a CRD that was found valid: %v", err))
	}
}

func (v *Version) prune(obj kinds.Object) ([]string, error) {
	unknown, err := coerceMetadata(content(obj))
	if err != nil {
		return nil, err
	}
	s := v.structure()
	unknown = append(unknown, pruning.PruneWithOptions(content(obj), s.Structural, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...)
	for name, value := range content(obj) {
		if name != "metadata" && hasNull(value) {
			defaulting.PruneNonNullableNullsWithoutDefaults(content(obj), s.Structural)
			break
		}
	}
	if !s.embeds {
		return unknown, nil
	}
	invalid, embedded := objectmeta.CoerceWithOptions(nil, content(obj), s.Structural, false, objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
	if invalid != nil {
		return nil, invalid
	}
	return append(unknown, embedded...), nil
}

func (v *Version) fillDefaults(obj kinds.Object) {
	defaulting.Default(content(obj), v.structure().defaults)
}
