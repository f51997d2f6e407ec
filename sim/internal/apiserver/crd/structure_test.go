package crd

import (
	"flag"
	"reflect"
	"testing"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"
)

// The properties try the same cases in every run, unless -rapid.seed says otherwise.
var _ = flag.Set("rapid.seed", "1")

func drawSchema(t *rapid.T, depth int) *structuralschema.Structural {
	s := &structuralschema.Structural{Generic: structuralschema.Generic{Nullable: rapid.Bool().Draw(t, "nullable")}}
	switch rapid.IntRange(0, min(3*depth, 3)).Draw(t, "shape") {
	case 1:
		s.Properties = map[string]structuralschema.Structural{"a": *drawSchema(t, depth-1), "b": *drawSchema(t, depth-1)}
	case 2:
		s.AdditionalProperties = &structuralschema.StructuralOrBool{Structural: drawSchema(t, depth-1)}
	case 3:
		s.Items = drawSchema(t, depth-1)
	}
	if rapid.Bool().Draw(t, "has a default") {
		s.Default.Object = drawValueOf(t, s)
	}
	return s
}

func drawValueOf(t *rapid.T, s *structuralschema.Structural) any {
	switch {
	case rapid.IntRange(0, 4).Draw(t, "null") == 4:
		return nil
	case s.Items != nil:
		return []any{drawValueOf(t, s.Items)}
	case s.AdditionalProperties != nil:
		return map[string]any{"key": drawValueOf(t, s.AdditionalProperties.Structural)}
	case s.Properties != nil:
		a := s.Properties["a"]
		return map[string]any{"a": drawValueOf(t, &a)}
	default:
		return "text"
	}
}

func TestTheDefaultsOfASchemaDefaultAsTheWholeDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schema := drawSchema(t, 3)
		want := drawValueOf(t, schema)
		got := runtime.DeepCopyJSONValue(want)
		defaulting.Default(want, schema)
		if defaulting.Default(got, defaultsOf(schema)); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
