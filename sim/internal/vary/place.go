package vary

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/runtime"
)

// A tree is an object, or a part of one, as JSON.
type tree = map[string]any

// A place is where an object holds a value, or could.
type place struct {
	// schema is empty where nothing is known but the value.
	schema *structural.Structural
	// keys lead from the top of the object to the place: a string for a field, an int for an item.
	keys []any
	// field is the path with no subscripts or keys of maps, such as "spec.ports.name".
	field string
	// name and parent are the last two names on the way, in lower case.
	name, parent string
	// outer is the object that has the place as a property.
	outer    *place
	required bool
	// borrowed is set inside a type of Kubernetes' own.
	borrowed bool
}

var unknown = &structural.Structural{}

func (p place) property(name string) place {
	child := place{
		schema: unknown, keys: append(slices.Clip(p.keys), name), field: strings.TrimPrefix(p.field+"."+name, "."),
		name: strings.ToLower(name), parent: p.name, required: slices.Contains(p.limits().Required, name), borrowed: p.borrowed, outer: &p,
	}
	if s, ok := p.schema.Properties[name]; ok {
		child.schema = &s
	} else if p.isMap() {
		child.schema, child.field = p.schema.AdditionalProperties.Structural, p.field
	}
	return child
}

func (p place) item(i int) place {
	p.schema, p.keys, p.required = cmp.Or(p.schema.Items, unknown), append(slices.Clip(p.keys), i), true
	return p
}

func (p place) isMap() bool {
	return p.schema.AdditionalProperties != nil && p.schema.AdditionalProperties.Structural != nil
}

func (p place) limits() *structural.ValueValidation {
	return cmp.Or(p.schema.ValueValidation, &structural.ValueValidation{})
}

// names returns those of the properties that the schema or the value has, in order.
// A null that the schema does not know, such as a template's creationTimestamp, does not tell what may stand there.
func (p place) names(value tree) []string {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(value)), func(name string) bool { return value[name] == nil })
	names = slices.AppendSeq(names, maps.Keys(p.schema.Properties))
	slices.Sort(names)
	return slices.Compact(names)
}

// in returns the value at the place, or nil.
func (p place) in(object tree) any {
	var value any = object
	for _, key := range p.keys {
		switch key := key.(type) {
		case string:
			fields, _ := value.(tree)
			value = fields[key]
		case int:
			items, _ := value.([]any)
			if key >= len(items) {
				return nil
			}
			value = items[key]
		}
	}
	return value
}

// with returns an object that has the value at the place, or for nil lacks it.
// The two share all that is not on the way there.
func (p place) with(object tree, value any) tree { return put(object, p.keys, value).(tree) }

func put(into any, keys []any, value any) any {
	if len(keys) == 0 {
		return runtime.DeepCopyJSONValue(value)
	}
	if i, ok := keys[0].(int); ok {
		items := slices.Clone(into.([]any))
		items[i] = put(items[i], keys[1:], value)
		return items
	}
	fields, key := tree{}, keys[0].(string)
	if old, ok := into.(tree); ok {
		maps.Copy(fields, old)
	}
	if fields[key] = put(fields[key], keys[1:], value); fields[key] == nil {
		delete(fields, key)
	}
	return fields
}
