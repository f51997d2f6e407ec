package ownership

import (
	"slices"
	"strconv"

	"sigs.k8s.io/structured-merge-diff/v6/schema"
)

// A shape is a type of the merge schema, with its references resolved.
// A field of unknown type can be a scalar, a list and a map at once.
type shape struct {
	scalar *schema.Scalar
	list   *listShape
	object *objectShape
}

type listShape struct {
	atomic bool
	item   *shape
	keys   []listKey // sorted by name; none for a set
}

type listKey struct {
	name     string
	fallback any // the default, or nil
}

type objectShape struct {
	atomic bool
	fields map[string]*shape
	others *shape // nil if there can be no other fields
}

func (o *objectShape) field(name string) *shape {
	if s := o.fields[name]; s != nil {
		return s
	}
	return o.others
}

// A resolver makes shapes, and one of each named type, which may refer to itself.
type resolver struct {
	schema *schema.Schema
	named  map[string]*shape
}

func (r *resolver) resolve(ref schema.TypeRef) *shape {
	if ref == (schema.TypeRef{}) {
		return nil
	}
	s := &shape{}
	if ref.NamedType != nil && ref.ElementRelationship == nil {
		if known := r.named[*ref.NamedType]; known != nil {
			return known
		}
		r.named[*ref.NamedType] = s
	}
	atom, _ := r.schema.Resolve(ref)
	s.scalar = atom.Scalar
	if atom.Map != nil {
		s.object = r.object(atom.Map)
	}
	if atom.List != nil {
		s.list = r.list(atom.List)
	}
	return s
}

func (r *resolver) object(m *schema.Map) *objectShape {
	o := &objectShape{atomic: m.ElementRelationship == schema.Atomic}
	o.fields, o.others = make(map[string]*shape, len(m.Fields)), r.resolve(m.ElementType)
	for _, f := range m.Fields {
		o.fields[f.Name] = r.resolve(f.Type)
	}
	return o
}

func (r *resolver) list(l *schema.List) *listShape {
	list := &listShape{atomic: l.ElementRelationship != schema.Associative, item: r.resolve(l.ElementType)}
	item, _ := r.schema.Resolve(l.ElementType)
	for _, name := range slices.Sorted(slices.Values(l.Keys)) {
		key := listKey{name: name}
		if item.Map != nil {
			f, _ := item.Map.FindField(name)
			key.fallback = f.Default
		}
		list.keys = append(list.keys, key)
	}
	return list
}

func (l *listShape) keysOf(list []any) []string {
	keys := make([]string, len(list))
	for i, item := range list {
		keys[i] = l.keyOf(item, func(k int) (any, bool) {
			value, present := asObject(item)[l.keys[k].name]
			return value, present
		})
	}
	return keys
}

// keyOf returns the FieldsV1 key of a list's item, or "" if the shortcut cannot be sure of it.
// A set's item is its own key. Of another, field gives the key fields, and false for an absent one.
func (l *listShape) keyOf(item any, field func(i int) (any, bool)) string {
	var room [96]byte
	if len(l.keys) == 0 {
		return string(appendScalar(append(room[:0], "v:"...), item))
	}
	key := append(room[:0], "k:{"...)
	for i, k := range l.keys {
		value, present := field(i)
		if !present {
			value = k.fallback
		}
		key = append(append(append(key, '"'), k.name...), `":`...)
		if key = appendScalar(key, value); key == nil || !plain(k.name) {
			return ""
		}
		key = append(key, ',')
	}
	key[len(key)-1] = '}'
	return string(key)
}

// appendScalar returns nil for a value whose encoding is not beyond doubt.
func appendScalar(key []byte, value any) []byte {
	switch value := value.(type) {
	case string:
		if plain(value) {
			return append(append(append(key, '"'), value...), '"')
		}
	case int64:
		return appendInteger(key, value)
	case int:
		return appendInteger(key, int64(value))
	}
	return nil
}

// appendInteger leaves out the large ones, which the library reads back as floats and writes with an exponent.
func appendInteger(key []byte, value int64) []byte {
	const exact = 1 << 53
	if value > exact || value < -exact {
		return nil
	}
	return strconv.AppendInt(key, value, 10)
}
