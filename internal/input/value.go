package input

import (
	"math"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Resolve returns the node that an alias stands for, and any other node itself.
func Resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// IsNull reports whether a node is null or has no text at all.
func IsNull(n *yaml.Node) bool {
	return Resolve(n).ShortTag() == "!!null"
}

// A Field is one entry of a map. Neither node is an alias.
type Field struct {
	Key, Value *yaml.Node
	Merged     bool // it came from a "<<" key
}

// Fields returns the entries of a map with "<<" keys expanded. Where a key comes twice, the later entry wins.
func Fields(n *yaml.Node) []Field {
	var merged, own []Field
	content := Resolve(n).Content
	for i := 0; i+1 < len(content); i += 2 {
		key, value := Resolve(content[i]), Resolve(content[i+1])
		if sources, ok := mergeSources(key, value); ok {
			merged = append(merged, mergedFields(sources)...)
		} else {
			own = append(own, Field{Key: key, Value: value})
		}
	}
	return append(merged, own...)
}

func mergeSources(key, value *yaml.Node) ([]*yaml.Node, bool) {
	if key.Tag != "!!merge" {
		return nil, false
	}
	sources := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		sources = value.Content
	}
	return sources, !slices.ContainsFunc(sources, func(n *yaml.Node) bool { return Resolve(n).Kind != yaml.MappingNode })
}

func mergedFields(sources []*yaml.Node) []Field {
	var fields []Field
	for _, source := range slices.Backward(sources) { // YAML lets the first source win
		for _, field := range Fields(source) {
			field.Merged = true
			fields = append(fields, field)
		}
	}
	return fields
}

// shadowed returns the first key, in a node or below it, that a later one of its map overrides with another value.
func shadowed(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.MappingNode {
		earlier := map[string]Field{}
		for _, field := range Fields(n) {
			old, twice := earlier[field.Key.Value]
			if twice && (old.Value.Kind != yaml.ScalarNode || old.Value.Value != field.Value.Value) {
				return old.Key
			}
			if !field.Merged {
				earlier[field.Key.Value] = field
			}
		}
	}
	for _, child := range n.Content {
		if key := shadowed(child); key != nil {
			return key
		}
	}
	return nil
}

// Lookup returns the value of a key, or nil if n is not a map or lacks the key.
func Lookup(n *yaml.Node, key string) *yaml.Node {
	if n == nil || Resolve(n).Kind != yaml.MappingNode {
		return nil
	}
	for _, field := range slices.Backward(Fields(n)) {
		if field.Key.Value == key {
			return field.Value
		}
	}
	return nil
}

// Text returns the text under a key, or "" if there is none.
func Text(n *yaml.Node, key string) string {
	if value := Lookup(n, key); value != nil && !IsNull(value) {
		return value.Value
	}
	return ""
}

// Value converts a node of a file to the types of an unstructured object:
// map[string]any, []any, string, int64, float64, bool and nil.
func Value(file string, n *yaml.Node) (any, error) {
	switch n = Resolve(n); n.Kind {
	case yaml.MappingNode:
		return mapValue(file, n)
	case yaml.SequenceNode:
		return listValue(file, n)
	}
	return scalarValue(file, n)
}

func mapValue(file string, n *yaml.Node) (map[string]any, error) {
	values := make(map[string]any, len(n.Content)/2)
	for _, field := range Fields(n) {
		if field.Key.Kind != yaml.ScalarNode {
			return nil, At(file, field.Key).Errorf("a key must be text; if this is a template, render it first")
		}
		value, err := Value(file, field.Value)
		if err != nil {
			return nil, err
		}
		values[field.Key.Value] = value
	}
	return values, nil
}

func listValue(file string, n *yaml.Node) ([]any, error) {
	values := make([]any, len(n.Content))
	for i, item := range n.Content {
		var err error
		if values[i], err = Value(file, item); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// oldBooleans are those of YAML 1.1, which kubectl still reads.
var oldBooleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

func scalarValue(file string, n *yaml.Node) (any, error) {
	if value, ok := oldBooleans[n.Value]; ok && n.Style == 0 {
		return value, nil
	}
	switch n.ShortTag() {
	case "!!null", "!!bool", "!!int", "!!float", "!!binary":
	default:
		return n.Value, nil
	}
	var value any
	if n.Decode(&value) != nil { // The library's error quotes the value, which may be a Secret's.
		return nil, At(file, n).Errorf("the value does not fit its tag %s; remove the tag", n.ShortTag())
	}
	switch number := value.(type) {
	case int:
		return int64(number), nil
	case uint64:
		return float64(number), nil
	case float64:
		return floatValue(At(file, n), number)
	}
	return value, nil
}

// floatValue makes 3.0 an integer, as the trip through JSON to an API server does.
func floatValue(place Place, number float64) (any, error) {
	switch {
	case math.IsNaN(number) || math.IsInf(number, 0):
		return nil, place.Errorf("JSON has no number %v; quote it if it is text", number)
	case number == math.Trunc(number) && math.Abs(number) < 1<<53:
		return int64(number), nil
	}
	return number, nil
}
