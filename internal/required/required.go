// Package required fills in the fields that a CRD requires of an object, with the simplest values that fit.
package required

import (
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/internal/crdschema"
)

type jsonSchema = apiextensionsv1.JSONSchemaProps

// Fill adds to an object the required fields that it lacks and that
// have no default, and returns the paths of the values that it had to make up.
func Fill(object map[string]any, s *apiextensionsv1.JSONSchemaProps, path string) (guessed []string) {
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		field, fieldPath := s.Properties[name], strings.TrimPrefix(path+"."+name, ".")
		if fieldPath == "status" || fieldPath == "metadata" {
			continue
		}
		// An optional spec is made too: defaults apply only inside it, and controllers count on them.
		if object[name] == nil && field.Default == nil && (slices.Contains(s.Required, name) || fieldPath == "spec") {
			object[name] = simplestValue(name, &field)
			if made, _ := object[name].(map[string]any); field.Type != "object" || len(made) > 0 {
				guessed = append(guessed, fieldPath)
			}
		}
		guessed = append(guessed, fillBelow(object[name], &field, fieldPath)...)
	}
	return guessed
}

func fillBelow(value any, s *jsonSchema, path string) (guessed []string) {
	if object, ok := value.(map[string]any); ok {
		return Fill(object, s, path)
	}
	if items, ok := value.([]any); ok && s.Items != nil && s.Items.Schema != nil {
		for _, item := range items {
			guessed = append(guessed, fillBelow(item, s.Items.Schema, path+"[]")...)
		}
	}
	return slices.Compact(guessed)
}

// simplestValue is a value that the schema is likely to accept. CEL rules are not read.
func simplestValue(name string, s *jsonSchema) (value any) {
	if s.Example != nil && json.Unmarshal(s.Example.Raw, &value) == nil || len(s.Enum) > 0 && json.Unmarshal(s.Enum[0].Raw, &value) == nil {
		return value
	}
	// controller-gen writes the enums of a field and of its type side by side.
	if i := slices.IndexFunc(s.AllOf, func(part jsonSchema) bool { return len(part.Enum) > 0 }); i >= 0 {
		return simplestValue(name, &s.AllOf[i])
	}
	switch {
	case s.XIntOrString || s.Type == "integer" || s.Type == "number":
		return simplestNumber(s)
	case s.Type == "string":
		return simplestString(name, s)
	case s.Type == "boolean":
		return false
	case s.Type == "array" && s.Items != nil && s.Items.Schema != nil:
		return simplestList(s)
	}
	return simplestObject(s)
}

// simplestObject is empty, but for Kubernetes' own types that describe a Pod or refer to an object. Their schemas allow what no Pod can be made of.
func simplestObject(s *jsonSchema) map[string]any {
	has := func(s jsonSchema, names ...string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return s.Properties[name].Type == "" })
	}
	pod := map[string]any{"containers": []any{map[string]any{"name": Placeholder, "image": stringsByName["image"]}}}
	switch {
	case has(*s, "name") && (len(s.Properties) == 1 || has(*s, "key", "optional")):
		return map[string]any{"name": simplestValue("name", ptr.To(s.Properties["name"]))}
	case has(*s, "containers", "restartPolicy"):
		return pod
	case has(s.Properties["spec"], "containers", "restartPolicy"):
		return map[string]any{"spec": pod}
	case has(*s, "backoffLimit") && has(s.Properties["template"].Properties["spec"], "containers", "restartPolicy"):
		pod["restartPolicy"] = "Never"
		return map[string]any{"template": map[string]any{"spec": pod}}
	}
	return map[string]any{}
}

func simplestList(s *jsonSchema) []any {
	length := int64(1)
	if s.MinItems != nil {
		length = min(max(length, *s.MinItems), 100)
	}
	items := make([]any, length)
	for i := range items {
		items[i] = simplestValue("", s.Items.Schema)
	}
	return items
}

func simplestNumber(s *jsonSchema) int64 {
	n := 1.0
	if s.Minimum != nil && n <= *s.Minimum {
		if n = math.Ceil(*s.Minimum); s.ExclusiveMinimum {
			n++
		}
	}
	if s.Maximum != nil && n >= *s.Maximum {
		if n = math.Floor(*s.Maximum); s.ExclusiveMaximum {
			n--
		}
	}
	return int64(n)
}

var stringsByFormat = map[string]string{
	"byte": "ZXhhbXBsZQ==", "cidr": "192.0.2.0/24", "date": "2030-01-01", "date-time": "2030-01-01T00:00:00Z", "duration": "1m",
	"email": "user@example.com", "ipv4": "192.0.2.1", "ipv6": "2001:db8::1", "uri": "https://example.com",
	"uuid": "00000000-0000-4000-8000-000000000000",
}

// Placeholder is the string that a field gets if nothing speaks for another.
const Placeholder = "example"

// commonStrings are tried against a schema's pattern, in order.
var commonStrings = []string{Placeholder, "example.com", "https://example.com", "example:1.0", "example.com:443", "1", "1m", "1Gi", "1.0.0", "v1.0.0", "/example", "Example", "* * * * *"}

// stringsByName are tried first for a field whose name ends so, since an operator is likely to parse it.
var stringsByName = map[string]string{
	"version": "1.0.0", "image": "example:1.0", "url": "https://example.com", "schedule": "0 * * * *", "interval": "1m", "timeout": "1m", "duration": "1m",
}

func simplestString(name string, s *jsonSchema) string {
	text, known := stringsByFormat[s.Format]
	if known {
		return text
	}
	tried := commonStrings
	for ending, likely := range stringsByName {
		if strings.HasSuffix(strings.ToLower(name), ending) && name != "apiVersion" {
			tried = append([]string{likely}, commonStrings...)
		}
	}
	text = tried[0]
	if pattern, err := regexp.Compile(s.Pattern); err == nil {
		if i := slices.IndexFunc(tried, pattern.MatchString); i >= 0 {
			text = tried[i]
		} else if drawn, ok := crdschema.Matching(s.Pattern, 0); ok {
			text = drawn
		}
	}
	if s.MinLength != nil {
		text += strings.Repeat("x", min(max(int(*s.MinLength)-len(text), 0), 1000))
	}
	if s.MaxLength != nil {
		text = text[:min(len(text), max(int(*s.MaxLength), 0))]
	}
	return text
}
