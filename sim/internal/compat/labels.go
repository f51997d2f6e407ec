package compat

import (
	"context"
	"reflect"
	"runtime/pprof"
	"unsafe"
)

// A goroutine inherits the pprof labels of the one that starts it, but runtime/pprof
// reads labels only from a context.
//
//go:linkname goroutineLabels runtime/pprof.runtime_getProfLabel
func goroutineLabels() unsafe.Pointer

// labelSet is the type of what a context with labels points to.
var labelSet = func() reflect.Type {
	var key any
	pprof.Label(answering{context.Background(), func(asked any) any { key = asked; return nil }}, "")
	set := reflect.TypeOf(pprof.WithLabels(context.Background(), pprof.Labels("a", "b")).Value(key))
	if set == nil || set.Kind() != reflect.Pointer {
		return nil
	}
	return set.Elem()
}()

type answering struct {
	context.Context
	answer func(key any) any
}

func (a answering) Value(key any) any { return a.answer(key) }

// ownLabels returns a context for runtime/pprof alone, with the calling goroutine's labels.
func ownLabels() context.Context {
	labels := goroutineLabels()
	if labels == nil || labelSet == nil {
		return context.Background()
	}
	return answering{context.Background(), func(any) any { return reflect.NewAt(labelSet, labels).Interface() }}
}

// Label returns a label of the calling goroutine, or "".
func Label(key string) string {
	value, _ := pprof.Label(ownLabels(), key)
	return value
}

// SetLabel labels the calling goroutine, and so those that it starts from now on.
func SetLabel(key, value string) (undo func()) {
	old := ownLabels()
	pprof.SetGoroutineLabels(pprof.WithLabels(old, pprof.Labels(key, value)))
	return func() { pprof.SetGoroutineLabels(old) }
}
