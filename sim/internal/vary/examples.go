package vary

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
)

// mostExamples is how many values are tried for one absent object, until its rules accept one.
const mostExamples = 8

// An example is a value for a place that has none.
type example struct {
	// key is set for the entry of a map.
	key     string
	value   any
	needs   []*unstructured.Unstructured
	guessed bool
}

func sure(values ...any) []example {
	examples := make([]example, len(values))
	for i, value := range values {
		examples[i].value = value
	}
	return examples
}

// examples returns small values for a place, the likeliest first.
func (w *walker) examples(p place) []example {
	if known := recognise(p, nil); known != nil {
		return sure(known.examples...)
	}
	if choices := choicesOf(p); len(choices) > 0 {
		return sure(choices...)
	}
	switch {
	case p.schema.Type == "boolean":
		return sure(true, false)
	case p.schema.Type == "integer", p.schema.Type == "number", p.schema.XIntOrString && p.limits().Pattern == "":
		return sure(numberFor(p), numberFor(p)+1, numberFor(p)-1)
	case p.schema.Type == "array":
		return w.lists(p)
	case isDictionary(p):
		entries := w.entries(p)
		for i, e := range entries {
			entries[i].value = tree{e.key: e.value}
		}
		return entries
	case p.schema.Type == "object":
		return w.objects(p)
	default:
		return w.texts(p)
	}
}

func (w *walker) texts(p place) []example {
	var examples []example
	if target := w.targetFor(p); target != nil {
		examples = append(examples, example{value: target.GetName(), needs: []*unstructured.Unstructured{target}, guessed: true})
	}
	candidates := stringsFor(p)
	if p.schema.XIntOrString {
		candidates = append([]string{"1Gi", "2Gi"}, candidates...)
	}
	for _, text := range candidates {
		if w.isEncoded(p) {
			text = "YWxwaGE="
		}
		examples = append(examples, example{value: text, guessed: p.limits().Format == "" && p.limits().Pattern == "" && !isImage(p)})
	}
	return examples
}

func (w *walker) lists(p place) []example {
	lists := w.examples(p.item(0))
	for i, e := range lists {
		items := []any{e.value}
		for int64(len(items)) < ptr.Deref(p.limits().MinItems, 0) {
			items = append(items, another(items[len(items)-1]))
		}
		lists[i].value = items
	}
	return lists
}

// entries returns what may be added to a map.
func (w *walker) entries(p place) []example {
	switch {
	case p.name == "nodeselector":
		return []example{{key: "kubernetes.io/os", value: "linux"}, {key: "kubernetes.io/arch", value: "amd64"}}
	case strings.HasSuffix(p.name, "labels") || strings.HasSuffix(p.name, "annotations"):
		return []example{{key: userKey, value: "alpha"}, {key: "example.com/tier", value: "bravo"}}
	case p.name == "limits" || p.name == "requests":
		return []example{{key: "memory", value: "1Gi"}, {key: "cpu", value: "500m"}}
	}
	var entries []example
	for _, key := range []string{"alpha", "bravo"} {
		entry := p.property(key)
		entry.field = p.field
		if examples := w.examples(entry); len(examples) > 0 {
			examples[0].key = key
			entries = append(entries, examples[0])
		}
	}
	return entries
}

// EmbeddedKind is that of the example for a field which takes any object.
const EmbeddedKind = "ConfigMap"

// objects returns the least that an object can be while it is switched on, and
// then that with one more field each, for rules that want one of several.
func (w *walker) objects(p place) []example {
	if p.schema.XEmbeddedResource {
		return []example{{value: tree{"apiVersion": "v1", "kind": EmbeddedKind, "metadata": tree{"name": "alpha"}}, guessed: true}}
	}
	if len(p.schema.Properties) == 0 && p.schema.XPreserveUnknownFields {
		return []example{{value: tree{"alpha": "bravo"}, guessed: true}}
	}
	least := example{value: tree{}}
	var optional []string
	for _, name := range p.names(nil) {
		child := p.property(name)
		switch on, isSwitch := switchFor(child, ""); {
		case isSwitch:
			least.value.(tree)[name] = on
		case child.required && child.schema.Default.Object == nil, name == "name":
			least = w.extended(least, p, name)
		default:
			optional = append(optional, name)
		}
	}
	objects := []example{least}
	if limits := p.limits(); len(p.schema.XValidations)+len(limits.OneOf)+len(limits.AnyOf) > 0 || limits.MinProperties != nil {
		for _, name := range optional[:min(len(optional), mostExamples)] {
			objects = append(objects, w.extended(least, p, name))
		}
	}
	return objects
}

// extended returns an object with one more field.
func (w *walker) extended(object example, p place, name string) example {
	examples := w.examples(p.property(name))
	if len(examples) == 0 {
		return object
	}
	fields := maps.Clone(object.value.(tree))
	fields[name] = examples[0].value
	return example{value: fields, needs: slices.Concat(object.needs, examples[0].needs), guessed: object.guessed || examples[0].guessed}
}
