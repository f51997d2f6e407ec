package host

import (
	"bytes"
	"maps"
	"reflect"
)

// same is reflect.DeepEqual for an object and its deep copy, but cheaper: it keeps no
// record of the pointers that it has followed, since what has been copied has no cycle.
// It may call two equal values different, and never the reverse.
func same(a, b reflect.Value) bool {
	switch a.Kind() {
	case reflect.Pointer:
		return a.UnsafePointer() == b.UnsafePointer() || !a.IsNil() && !b.IsNil() && same(a.Elem(), b.Elem())
	case reflect.Interface:
		if a.IsNil() || b.IsNil() {
			return a.IsNil() && b.IsNil()
		}
		return a.Elem().Type() == b.Elem().Type() && same(a.Elem(), b.Elem())
	case reflect.Struct:
		for i := range a.NumField() {
			if !same(a.Field(i), b.Field(i)) {
				return false
			}
		}
		return true
	case reflect.Slice:
		return a.IsNil() == b.IsNil() && a.Len() == b.Len() && sameItems(a, b)
	case reflect.Map:
		return a.IsNil() == b.IsNil() && a.Len() == b.Len() && sameEntries(a, b)
	case reflect.String:
		return a.String() == b.String()
	case reflect.Int32, reflect.Int64:
		return a.Int() == b.Int()
	case reflect.Uint64:
		return a.Uint() == b.Uint()
	default:
		return a.Comparable() && a.Equal(b)
	}
}

func sameItems(a, b reflect.Value) bool {
	if a.Type().Elem().Kind() == reflect.Uint8 {
		return bytes.Equal(a.Bytes(), b.Bytes())
	}
	for i := range a.Len() {
		if !same(a.Index(i), b.Index(i)) {
			return false
		}
	}
	return true
}

func sameEntries(a, b reflect.Value) bool {
	if a.Type() == reflect.TypeFor[map[string]string]() && a.CanInterface() {
		return maps.Equal(a.Interface().(map[string]string), b.Interface().(map[string]string))
	}
	for entry := a.MapRange(); entry.Next(); {
		if other := b.MapIndex(entry.Key()); !other.IsValid() || !same(entry.Value(), other) {
			return false
		}
	}
	return true
}
