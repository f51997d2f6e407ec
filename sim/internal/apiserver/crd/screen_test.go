package crd

import (
	"reflect"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

var fieldSchemas = []string{
	`{type: string}`, `{type: string, nullable: true}`, `{type: string, minLength: 2, maxLength: 3}`, `{type: string, pattern: "^a+$"}`,
	`{type: string, enum: [a, "1"]}`, `{type: string, format: date-time}`, `{type: string, format: byte}`, `{type: string, format: unheard-of}`,
	`{type: boolean}`, `{type: boolean, enum: [true]}`, `{type: number, maximum: 1}`, `{type: number, minimum: 0.5}`, `{type: number, format: float}`,
	`{type: integer}`, `{type: integer, format: int32}`, `{type: integer, format: int64, enum: [1, 5]}`, `{type: integer, multipleOf: 5}`,
	`{type: integer, minimum: 1, maximum: 5}`, `{type: integer, minimum: 1, maximum: 5, exclusiveMinimum: true, exclusiveMaximum: true}`,
	`{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], pattern: "^a$"}`,
	`{x-kubernetes-int-or-string: true, anyOf: [{minimum: 5, minLength: 9}]}`,
	`{x-kubernetes-preserve-unknown-fields: true}`, `{type: object, x-kubernetes-preserve-unknown-fields: true, minProperties: 1, maxProperties: 1}`,
	`{type: object, additionalProperties: {type: string}}`, `{type: object, additionalProperties: true}`, `{type: object, additionalProperties: false}`,
	`{type: object, required: [k], properties: {k: {type: string}, v: {type: integer}}}`,
	`{type: object, oneOf: [{required: [k]}, {required: [v]}], properties: {k: {type: string}, v: {type: integer}}}`,
	`{type: array, minItems: 1, maxItems: 1, items: {type: string}}`, `{type: array, x-kubernetes-list-type: set, items: {type: string}}`,
	`{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], items: {type: object, required: [k], properties: {k: {type: string}, v: {type: integer}}}}`,
}

var fieldValues = []string{
	`null`, `true`, `false`, `0`, `1`, `3`, `5`, `6`, `-1`, `1.5`, `2147483648`, `9007199254740993`, `""`, `"a"`, `"1"`, `"aa"`, `"ééé"`, `"aaaa"`,
	`"2026-01-01T00:00:00Z"`, `"2026-13-01T00:00:00Z"`, `[]`, `["a"]`, `["a","a"]`, `["a","b"]`, `[1]`, `[null]`,
	`{}`, `{"k":"a"}`, `{"k":1}`, `{"k":null}`, `{"v":1}`, `{"k":"a","v":1}`, `[{"k":"a"},{"k":"b"}]`, `[{"k":"a","v":1},{"k":"a","v":2}]`, `[{"v":1}]`,
}

func parse(t *testing.T, text string) map[string]any {
	content, _, err := codec.UnmarshalContent([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestScreenPassesOnlyWhatTheLibraryDoes(t *testing.T) {
	passed := 0
	for _, schema := range fieldSchemas {
		var root apiextensionsv1.JSONSchemaProps
		if err := yaml.Unmarshal([]byte(`{type: object, properties: {field: `+schema+`}}`), &root); err != nil {
			t.Fatal(err)
		}
		v := newValidator(newStructure(&apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &root}))
		for _, value := range fieldValues {
			content := parse(t, `{"field":`+value+`}`)
			if !v.screen.passes(content) {
				continue
			}
			passed++
			if errs := append(validation.ValidateCustomResource(nil, content, v.library().object), v.lists(content, nil)...); len(errs) > 0 {
				t.Errorf("%s passes %s, but: %v", schema, value, errs)
			}
		}
	}
	if passed < len(fieldSchemas) {
		t.Errorf("only %d values passed", passed)
	}
}

func TestMetadataIsLeftAloneOnlyIfARoundTripWould(t *testing.T) {
	names := []string{"name", "uid", "selfLink", "generation", "deletionGracePeriodSeconds", "creationTimestamp", "labels", "finalizers", "ownerReferences", "managedFields", "unknown"}
	values := append([]string{
		`"2026-01-01T00:00:00.5Z"`, `"2026-01-01T00:00:00+01:00"`, `"0001-01-01T00:00:00Z"`, `[{"name":"a"}]`, `[{"manager":""}]`, `[{"time":null}]`,
		`[{"apiVersion":"v1","kind":"K","name":"a","uid":"","controller":false}]`, `[{"manager":"m","time":"2026-01-01T00:00:00Z","fieldsV1":{"f:a":{}}}]`,
	}, fieldValues...)
	for _, name := range names {
		for _, value := range values {
			got := parse(t, `{"metadata":{"`+name+`":`+value+`}}`)
			want := runtime.DeepCopyJSON(got)
			unknown, err := coerceMetadata(got)
			wantUnknown, wantErr := roundTripMetadata(want)
			if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(unknown, wantUnknown) || (err == nil) != (wantErr == nil) {
				t.Errorf("%s: %s gives %v, %v, %v, want %v, %v, %v", name, value, got, unknown, err, want, wantUnknown, wantErr)
			}
		}
	}
}
