package crd

import (
	"fmt"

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
	props *apiextensions.JSONSchemaProps
	// embeds says whether there are objects within the object, with metadata of their own.
	embeds bool
}

// newStructure cannot fail, since a valid CRD's schema is structural.
func newStructure(schema *apiextensionsv1.CustomResourceValidation) *structure {
	s := &structure{props: &apiextensions.JSONSchemaProps{}}
	must(apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(schema.OpenAPIV3Schema, s.props, nil))
	structural, err := structuralschema.NewStructural(s.props)
	must(err)
	s.Structural = structural.DeepCopy()
	must(defaulting.PruneDefaults(s.Structural))
	visitor := structuralschema.Visitor{Structural: func(node *structuralschema.Structural) bool {
		s.embeds = s.embeds || node.XEmbeddedResource
		return false
	}}
	visitor.Visit(s.Structural)
	return s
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
	defaulting.PruneNonNullableNullsWithoutDefaults(content(obj), s.Structural)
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
	defaulting.Default(content(obj), v.structure().Structural)
}
