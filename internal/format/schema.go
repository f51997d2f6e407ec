package format

import (
	"encoding/json"
	"reflect"
)

// A schema is the part of JSON Schema, draft 7, that the format needs.
type schema struct {
	Dialect     string   `json:"$schema,omitempty"`
	Title       string   `json:"title,omitempty"`
	Description string   `json:"description,omitempty"`
	Type        any      `json:"type,omitempty"` // a name or a list of names
	Enum        []string `json:"enum,omitempty"`
	Pattern     string   `json:"pattern,omitempty"`
	Minimum     int64    `json:"minimum,omitempty"`
	Items       *schema  `json:"items,omitempty"`
	MinItems    int      `json:"minItems,omitempty"`
	Required    []string `json:"required,omitempty"`

	Properties           map[string]*schema  `json:"properties,omitempty"`
	PatternProperties    map[string]*schema  `json:"patternProperties,omitempty"`
	AdditionalProperties any                 `json:"additionalProperties,omitempty"` // false or a schema
	Dependencies         map[string][]string `json:"dependencies,omitempty"`
	OneOf                []*schema           `json:"oneOf,omitempty"`
	AnyOf                []*schema           `json:"anyOf,omitempty"`
}

// Schema returns the JSON Schema of a scenario.
func Schema() ([]byte, error) {
	root := schemaOf(reflect.TypeFor[Scenario](), field{})
	root.Dialect, root.Title = "http://json-schema.org/draft-07/schema#", "reconsim scenario"
	text, err := json.MarshalIndent(root, "", "  ")
	return append(text, '\n'), err
}

func schemaOf(t reflect.Type, f field) *schema {
	if c, ok := reflect.New(t).Interface().(custom); ok {
		return c.schema()
	}
	switch kind := t.Kind(); {
	case t == durationType:
		return &schema{Type: "string", Pattern: `^(([0-9]*\.)?[0-9]+(ns|us|µs|ms|s|m|h))+$`}
	case t == stepType:
		return &schema{AnyOf: []*schema{structSchema(t), {Type: "string", Enum: []string{"settle", "restart"}}}}
	case kind == reflect.Pointer:
		return schemaOf(t.Elem(), f)
	case kind == reflect.Struct:
		return structSchema(t)
	case kind == reflect.Slice:
		list := oneOrMany(schemaOf(t.Elem(), f))
		if f.required {
			list.MinItems = 1
		}
		return list
	case kind == reflect.Map:
		return &schema{Type: "object", AdditionalProperties: &schema{Type: "string"}}
	case kind == reflect.Bool:
		return &schema{Type: "boolean"}
	case kind == reflect.String:
		return &schema{Type: "string", Enum: f.enum}
	}
	return &schema{Type: "integer", Minimum: f.min}
}

// oneOrMany lets a single string stand for a list of one.
func oneOrMany(item *schema) *schema {
	list := &schema{Type: "array", Items: item}
	if item.Type != "string" {
		return list
	}
	return &schema{AnyOf: []*schema{list, item}}
}

func structSchema(t reflect.Type) *schema {
	s := &schema{
		Type: "object", Properties: map[string]*schema{}, Dependencies: map[string][]string{},
		PatternProperties: map[string]*schema{"^" + extensionPrefix: {}}, AdditionalProperties: false,
	}
	if t.NumField() == 0 {
		s.Type = []string{"object", "null"}
	}
	for _, f := range fieldsOf(t) {
		s.addProperty(f)
	}
	for _, key := range tolerated[t] {
		s.Properties[key] = &schema{Description: "Ignored."}
	}
	for _, key := range exclusive[t] {
		s.OneOf = append(s.OneOf, &schema{Required: []string{key}})
	}
	return s
}

func (s *schema) addProperty(f field) {
	s.Properties[f.key] = schemaOf(f.Type, f)
	s.Properties[f.key].Description = f.Tag.Get("doc")
	if f.required {
		s.Required = append(s.Required, f.key)
	}
	if other, ok := needs[f.key]; ok {
		s.Dependencies[f.key] = []string{other}
	}
}
