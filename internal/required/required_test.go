package required

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

func TestAStringFitsAPatternThatNoCommonOneDoes(t *testing.T) {
	const digest = `^sha256:[a-f0-9]{64}$`
	if got := simplestString("digest", &jsonSchema{Pattern: digest}); !regexp.MustCompile(digest).MatchString(got) {
		t.Errorf("got %q", got)
	}
	if got := simplestString("nothing", &jsonSchema{Pattern: `^a$b`}); got != Placeholder {
		t.Errorf("for a pattern that nothing fits, got %q", got)
	}
}

func TestAnEnumUnderAllOfIsMet(t *testing.T) {
	tier := &jsonSchema{Type: "string", AllOf: []jsonSchema{{Enum: []apiextensionsv1.JSON{{Raw: []byte(`"Admin"`)}}}}}
	if got := simplestValue("tier", tier); got != "Admin" {
		t.Errorf("got %v, want Admin", got)
	}
}

func TestARequiredPodOrJobGetsAContainer(t *testing.T) {
	object := func(fields map[string]jsonSchema) jsonSchema { return jsonSchema{Type: "object", Properties: fields} }
	pod := object(map[string]jsonSchema{"containers": {Type: "array"}, "restartPolicy": {Type: "string"}})
	template := object(map[string]jsonSchema{"spec": pod})
	const containers = "containers:[map[image:example:1.0 name:example]]"
	for want, field := range map[string]jsonSchema{
		"map[" + containers + "]":                                             pod,
		"map[spec:map[" + containers + "]]":                                   template,
		"map[template:map[spec:map[" + containers + " restartPolicy:Never]]]": object(map[string]jsonSchema{"backoffLimit": {Type: "integer"}, "template": template}),
	} {
		filled := map[string]any{}
		Fill(filled, &jsonSchema{Required: []string{"work"}, Properties: map[string]jsonSchema{"work": field}}, "")
		if got := fmt.Sprint(filled["work"]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestARequiredReferenceNamesSomething(t *testing.T) {
	text := jsonSchema{Type: "string"}
	for want, fields := range map[string]map[string]jsonSchema{
		"map[name:example]":             {"name": text},
		"map[key:example name:example]": {"name": text, "key": text, "optional": {Type: "boolean"}},
		"map[]":                         {"name": text, "size": text},
	} {
		filled := map[string]any{}
		guessed := Fill(filled, &jsonSchema{Required: []string{"ref"}, Properties: map[string]jsonSchema{"ref": {Type: "object", Properties: fields, Required: []string{"key"}}}}, "")
		if got := fmt.Sprint(filled["ref"]); got != want || slices.Contains(guessed, "ref") != (want != "map[]") {
			t.Errorf("got %s with the guesses %q, want %s", got, guessed, want)
		}
	}
}
