package ownership

import (
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// A form is how the values of a Go type are compared.
type form uint8

const (
	opaque form = iota // only the library can look inside
	leaf
	structure
	dictionary
	sequence
)

// A layout pairs a Go type with its shape.
type layout struct {
	form      form
	fields    []fieldLayout // of a structure, sorted by name
	item      *layout       // of a dictionary or a sequence
	list      *listShape    // of a sequence
	keyFields []*value.FieldCacheEntry
}

type fieldLayout struct {
	*value.FieldCacheEntry
	key    string
	layout *layout
	// index is -1 unless the field is the struct's own, and is omitted when it is zero.
	index int
}

// plainlyAbsent is the quick answer for the many fields that are not set.
func (f *fieldLayout) plainlyAbsent(structure reflect.Value) bool {
	return !structure.IsValid() || f.index >= 0 && structure.Field(f.index).IsZero()
}

type layoutKey struct {
	goType reflect.Type
	shape  *shape
}

// layouts holds one layout for each pair, since types may refer to themselves.
type layouts map[layoutKey]*layout

func (all layouts) of(t reflect.Type, s *shape) *layout {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if known := all[layoutKey{t, s}]; known != nil {
		return known
	}
	l := &layout{form: formOf(t, s)}
	all[layoutKey{t, s}] = l
	switch l.form {
	case structure:
		l.fields = all.fields(t, s.object)
	case dictionary:
		l.item = all.of(t.Elem(), s.object.others)
	case sequence:
		l.item, l.list = all.of(t.Elem(), s.list.item), s.list
		for _, key := range s.list.keys {
			l.keyFields = append(l.keyFields, value.TypeReflectEntryOf(t.Elem()).Fields()[key.name])
		}
		if slices.Contains(l.keyFields, nil) {
			l.form = opaque
		}
	}
	return l
}

func (all layouts) fields(t reflect.Type, o *objectShape) (fields []fieldLayout) {
	example := reflect.New(t).Elem()
	for _, f := range value.TypeReflectEntryOf(t).OrderedFields() {
		zero := f.GetFrom(example)
		field := fieldLayout{f, "f:" + f.JsonName, all.of(zero.Type(), o.field(f.JsonName)), -1}
		for i := range t.NumField() {
			if f.CanOmit(zero) && strings.HasPrefix(t.Field(i).Tag.Get("json"), f.JsonName+",") {
				field.index = i
			}
		}
		fields = append(fields, field)
	}
	return fields
}

func formOf(t reflect.Type, s *shape) form {
	switch {
	case s == nil:
		return opaque
	case (s.object == nil || s.object.atomic) && (s.list == nil || s.list.atomic):
		return leaf
	case value.TypeReflectEntryOf(t).CanConvertToUnstructured():
		return opaque
	case t.Kind() == reflect.Struct && s.object != nil:
		return structure
	case t.Kind() == reflect.Map && s.object != nil:
		return dictionary
	case t.Kind() == reflect.Slice && s.list != nil:
		return sequence
	}
	return opaque
}
