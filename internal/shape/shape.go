package shape

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/internal/nearest"
)

// A Shape is the schema of one value. The zero Shape allows anything.
type Shape struct {
	goType reflect.Type
	schema *apiextensionsv1.JSONSchemaProps
	// resource is set if the value is a custom object, whose schema leaves out apiVersion, kind and metadata.
	resource bool
	// keeps is set if the value keeps unknown fields. A list that does passes that on to its items.
	keeps bool
}

// The types of JSON Schema, and one for bytes in base64.
const (
	object  = "object"
	array   = "array"
	text    = "string"
	integer = "integer"
	number  = "number"
	boolean = "boolean"
	encoded = "bytes"
)

func ofType(t reflect.Type) Shape {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return Shape{goType: t}
}

func ofSchema(schema *apiextensionsv1.JSONSchemaProps) Shape {
	return Shape{schema: schema, resource: schema != nil && schema.XEmbeddedResource, keeps: schema != nil && ptr.Deref(schema.XPreserveUnknownFields, false)}
}

// decodesItself is true of quantities, times and the like.
func (s Shape) decodesItself() bool {
	return s.goType != nil && reflect.PointerTo(s.goType).Implements(reflect.TypeFor[json.Unmarshaler]())
}

// jsonType returns "" if the value may have more than one.
func (s Shape) jsonType() string {
	switch {
	case s.schema != nil:
		return s.schema.Type
	case s.goType == nil || s.decodesItself():
		return ""
	case s.goType == reflect.TypeFor[[]byte]():
		return encoded
	}
	return jsonTypes[s.goType.Kind()]
}

var jsonTypes = map[reflect.Kind]string{
	reflect.Struct: object, reflect.Map: object, reflect.Slice: array, reflect.String: text,
	reflect.Bool: boolean, reflect.Int32: integer, reflect.Int64: integer, reflect.Float64: number,
}

// IsList reports whether the value is known to be a list.
func (s Shape) IsList() bool { return s.jsonType() == array }

// Item returns the shape of a list's items.
func (s Shape) Item() Shape {
	switch {
	case !s.IsList():
	case s.goType != nil:
		return ofType(s.goType.Elem())
	case s.schema.Items != nil:
		item := ofSchema(s.schema.Items.Schema)
		item.keeps = item.keeps || s.keeps
		return item
	}
	return Shape{}
}

// Field returns the shape of a field. Its error suggests the nearest name.
func (s Shape) Field(name string) (Shape, error) {
	switch {
	case s.jsonType() != object:
		return Shape{}, nil
	case s.schema != nil:
		return s.property(name)
	case s.goType.Kind() == reflect.Map:
		return ofType(s.goType.Elem()), nil
	}
	fields := fieldsOf(s.goType)
	if t, ok := fields[name]; ok {
		return ofType(t), nil
	}
	return Shape{}, nearest.Unknown("field", name, slices.Sorted(maps.Keys(fields)))
}

func (s Shape) property(name string) (Shape, error) {
	if t, ok := fieldsOf(reflect.TypeFor[metav1.PartialObjectMetadata]())[name]; ok && s.resource {
		return ofType(t), nil
	}
	if property, ok := s.schema.Properties[name]; ok {
		return ofSchema(&property), nil
	}
	if others := s.schema.AdditionalProperties; others != nil && (others.Allows || others.Schema != nil) {
		return ofSchema(others.Schema), nil
	}
	if s.keeps {
		return Shape{}, nil
	}
	return Shape{}, nearest.Unknown("field", name, slices.Sorted(maps.Keys(s.schema.Properties)))
}

var knownFields sync.Map // of reflect.Type to map[string]reflect.Type

// fieldsOf returns the fields of a struct by their names in JSON.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	if known, ok := knownFields.Load(t); ok {
		return known.(map[string]reflect.Type)
	}
	fields := map[string]reflect.Type{}
	for i := range t.NumField() {
		field := t.Field(i)
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			maps.Copy(fields, fieldsOf(field.Type))
		case name != "" && name != "-":
			fields[name] = field.Type
		}
	}
	knownFields.Store(t, fields)
	return fields
}
