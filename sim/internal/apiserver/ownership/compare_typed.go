package ownership

import (
	"reflect"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

var timeType, quantityType = reflect.TypeFor[metav1.Time](), reflect.TypeFor[resource.Quantity]()

// typed is json for Go values. The zero Value stands for a field that is not there.
func (c *comparison) typed(l *layout, m mask, before, after reflect.Value) change {
	result := change{fate: presence(before.IsValid(), after.IsValid())}
	if result.fate == untouched && identical(before, after) {
		return result
	}
	before, after = content(before), content(after)
	switch l.form {
	case leaf:
		return settle(result, result.fate == untouched && !equalLeaves(before, after))
	case structure:
		c.structures(&result, l, m, before, after)
	case dictionary:
		c.dictionaries(&result, l, before, after)
	case sequence:
		c.sequences(&result, l, before, after)
	default:
		c.doubtful = c.doubtful || result.fate != untouched || !equalLeaves(before, after)
	}
	return settle(result, before.IsValid() != after.IsValid())
}

// identical spots what a shallow copy shares with its original.
func identical(a, b reflect.Value) bool {
	switch a.Kind() {
	case reflect.Pointer, reflect.Map:
		return a.UnsafePointer() == b.UnsafePointer()
	case reflect.Slice:
		return a.UnsafePointer() == b.UnsafePointer() && a.Len() == b.Len()
	}
	return false
}

// content follows a pointer, and gives the zero Value for whatever is encoded as null.
func content(v reflect.Value) reflect.Value {
	switch v.Kind() {
	case reflect.Pointer:
		return v.Elem()
	case reflect.Map, reflect.Slice:
		if v.IsNil() {
			return reflect.Value{}
		}
	}
	return v
}

func (c *comparison) structures(result *change, l *layout, m mask, before, after reflect.Value) {
	for i := range l.fields {
		f := &l.fields[i]
		if f.plainlyAbsent(before) && f.plainlyAbsent(after) {
			continue
		}
		inner, masked := m.at(f.JsonName)
		if masked && f.layout.form == leaf {
			continue
		}
		was, is := fieldOf(before, f.FieldCacheEntry), fieldOf(after, f.FieldCacheEntry)
		if !was.IsValid() && !is.IsValid() {
			continue
		}
		if child := c.typed(f.layout, inner, was, is); !masked {
			result.add(f.key, child)
		}
	}
}

func fieldOf(structure reflect.Value, f *value.FieldCacheEntry) reflect.Value {
	if structure.IsValid() {
		if v := f.GetFrom(structure); !f.CanOmit(v) {
			return v
		}
	}
	return reflect.Value{}
}

func (c *comparison) dictionaries(result *change, l *layout, before, after reflect.Value) {
	if was, is, ok := asStringMaps(before, after); ok {
		c.stringMaps(result, was, is)
	} else {
		c.otherMaps(result, l, before, after)
	}
}

func asStringMaps(before, after reflect.Value) (was, is map[string]string, ok bool) {
	if before.IsValid() {
		was, ok = before.Interface().(map[string]string)
	}
	if after.IsValid() {
		is, ok = after.Interface().(map[string]string)
	}
	return was, is, ok
}

func (c *comparison) stringMaps(result *change, before, after map[string]string) {
	for name, is := range after {
		if was, present := before[name]; !present || was != is {
			c.addField(result, name, change{fate: written})
		}
	}
	for name := range before {
		if _, present := after[name]; !present {
			c.addField(result, name, change{fate: removed})
		}
	}
}

func (c *comparison) otherMaps(result *change, l *layout, before, after reflect.Value) {
	at := func(m, key reflect.Value) reflect.Value {
		if !m.IsValid() {
			return m
		}
		return m.MapIndex(key)
	}
	if after.IsValid() {
		for key, is := range after.Seq2() {
			c.addField(result, key.String(), c.typed(l.item, nil, at(before, key), is))
		}
	}
	if before.IsValid() {
		for key, was := range before.Seq2() {
			if !at(after, key).IsValid() {
				c.addField(result, key.String(), c.typed(l.item, nil, was, reflect.Value{}))
			}
		}
	}
}

func (c *comparison) sequences(result *change, l *layout, before, after reflect.Value) {
	at := func(list reflect.Value, i int) reflect.Value {
		if i < 0 {
			return reflect.Value{}
		}
		return list.Index(i)
	}
	c.pair(l.keysOf(before), l.keysOf(after), func(key string, i, j int) { result.add(key, c.typed(l.item, nil, at(before, i), at(after, j))) })
}

func (l *layout) keysOf(list reflect.Value) []string {
	if !list.IsValid() {
		return nil
	}
	keys := make([]string, list.Len())
	for i := range keys {
		item := list.Index(i)
		keys[i] = l.list.keyOf(scalarOf(item), func(k int) (any, bool) {
			v := fieldOf(item, l.keyFields[k])
			return scalarOf(v), v.IsValid()
		})
	}
	return keys
}

// scalarOf returns a string or an integer as decoded JSON would hold it, and nil for anything else.
func scalarOf(v reflect.Value) any {
	switch v = content(v); {
	case v.Kind() == reflect.String:
		return v.String()
	case v.CanInt():
		return v.Int()
	}
	return nil
}

// equalLeaves says whether two values have the same JSON.
func equalLeaves(a, b reflect.Value) bool {
	switch {
	case !a.IsValid() || !b.IsValid():
		return asJSON(a).IsNull() && asJSON(b).IsNull()
	case a.Kind() == reflect.String:
		return a.String() == b.String()
	case a.Kind() == reflect.Bool || a.CanInt():
		return a.Equal(b)
	case a.Type() == timeType:
		return addressOf[metav1.Time](a).Unix() == addressOf[metav1.Time](b).Unix()
	case a.Type() == quantityType:
		// String caches its result, so it is called on copies.
		quantityA, quantityB := *addressOf[resource.Quantity](a), *addressOf[resource.Quantity](b)
		return quantityA.String() == quantityB.String()
	case a.Kind() == reflect.Slice && a.Len() != b.Len():
		return false
	}
	return reflect.DeepEqual(address(a), address(b)) || value.Equals(asJSON(a), asJSON(b))
}

func asJSON(v reflect.Value) value.Value {
	if !v.IsValid() {
		return value.NewValueInterface(nil)
	}
	converted, err := value.NewValueReflect(address(v))
	if err != nil {
		return value.NewValueInterface(err.Error())
	}
	return converted
}

// address returns a pointer to v, or to a copy if it is a map's value.
func address(v reflect.Value) any {
	if v.CanAddr() {
		return v.Addr().Interface()
	}
	copied := reflect.New(v.Type())
	copied.Elem().Set(v)
	return copied.Interface()
}

func addressOf[T any](v reflect.Value) *T {
	return address(v).(*T)
}
