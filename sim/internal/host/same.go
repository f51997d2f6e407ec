package host

import (
	"bytes"
	"maps"
	"reflect"
	"sync"
	"unsafe"

	"k8s.io/apimachinery/pkg/runtime"
)

// same is reflect.DeepEqual for an object and its deep copy, but cheaper. A copy shares its strings, so whatever
// lies between two pointers, lists or maps is compared as memory, and what has been copied has no cycle.
// It may call two equal objects different, and never the reverse.
func same(a, b runtime.Object) bool {
	first, second := reflect.ValueOf(a), reflect.ValueOf(b)
	return first.Kind() == reflect.Pointer && reflect.TypeOf(b) == first.Type() &&
		layoutOf(first.Type().Elem()).same(first.UnsafePointer(), second.UnsafePointer())
}

// A layout lists the parts of a type: stretches of plain memory, and its pointers, lists, maps and interfaces.
type layout []part

type part struct {
	offset, size uintptr
	// refers is nil for plain memory.
	refers reflect.Type
	// inner is that of what a pointer or a list leads to.
	inner func() layout
}

var layouts sync.Map

func layoutOf(t reflect.Type) layout {
	known, ok := layouts.Load(t)
	if !ok {
		known, _ = layouts.LoadOrStore(t, layout{}.with(t, 0))
	}
	return known.(layout)
}

func (l layout) with(t reflect.Type, offset uintptr) layout {
	switch t.Kind() {
	case reflect.Struct:
		for i := range t.NumField() {
			l = l.with(t.Field(i).Type, offset+t.Field(i).Offset)
		}
		return l
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.Array:
		return append(l, part{offset: offset, refers: t, inner: sync.OnceValue(func() layout { return layoutOf(t.Elem()) })})
	}
	if last := len(l) - 1; last >= 0 && l[last].refers == nil && l[last].offset+l[last].size == offset {
		l[last].size += t.Size()
		return l
	}
	return append(l, part{offset: offset, size: t.Size()})
}

func (l layout) same(a, b unsafe.Pointer) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	for i := range l {
		if !l[i].same(unsafe.Add(a, l[i].offset), unsafe.Add(b, l[i].offset)) {
			return false
		}
	}
	return true
}

func (p *part) same(a, b unsafe.Pointer) bool {
	switch {
	case p.refers == nil:
		return bytes.Equal(unsafe.Slice((*byte)(a), p.size), unsafe.Slice((*byte)(b), p.size))
	case p.refers.Kind() == reflect.Pointer:
		return p.inner().same(*(*unsafe.Pointer)(a), *(*unsafe.Pointer)(b))
	case p.refers.Kind() == reflect.Slice:
		return p.sameItems(*(*[]byte)(a), *(*[]byte)(b))
	case p.refers == reflect.TypeFor[map[string]string]():
		first, second := *(*map[string]string)(a), *(*map[string]string)(b)
		return (first == nil) == (second == nil) && maps.Equal(first, second)
	}
	return reflect.DeepEqual(reflect.NewAt(p.refers, a).Elem().Interface(), reflect.NewAt(p.refers, b).Elem().Interface())
}

// sameItems takes any two lists for lists of bytes, which have the same header.
func (p *part) sameItems(a, b []byte) bool {
	if (a == nil) != (b == nil) || len(a) != len(b) {
		return false
	}
	size := p.refers.Elem().Size()
	if size == 1 {
		return bytes.Equal(a, b)
	}
	first, second := unsafe.Pointer(unsafe.SliceData(a)), unsafe.Pointer(unsafe.SliceData(b))
	for i := range uintptr(len(a)) {
		if !p.inner().same(unsafe.Add(first, i*size), unsafe.Add(second, i*size)) {
			return false
		}
	}
	return true
}
