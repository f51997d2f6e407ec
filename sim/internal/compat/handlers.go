package compat

import (
	"reflect"
	"runtime"
	"slices"
	"strings"
)

// eventOf holds the event that each method or field of a handler or a predicate is for.
var eventOf = map[string]string{
	"Create": "Create", "CreateFunc": "Create", "OnAdd": "Create", "AddFunc": "Create",
	"Update": "Update", "UpdateFunc": "Update", "OnUpdate": "Update",
	"Delete": "Delete", "DeleteFunc": "Delete", "OnDelete": "Delete",
	"GenericFunc": "Generic",
}

// HandlerFunctions returns the user's functions that an informer's handler holds for the event Create, Update
// or Delete: those of its predicates, and its own. It misses one that only a library's closure holds.
func HandlerFunctions(handler any, event string) (found []runtime.Frame) {
	var walk func(reflect.Value)
	walk = func(v reflect.Value) {
		if function, ok := UserFunction(v); ok {
			found = append(found, function)
		}
		switch v.Kind() {
		case reflect.Interface:
			walk(v.Elem())
		case reflect.Slice:
			for i := range v.Len() {
				walk(v.Index(i))
			}
		case reflect.Struct, reflect.Pointer:
			found = append(found, methodsFor(v.Type(), event)...)
			if v = reflect.Indirect(v); v.Kind() == reflect.Struct && holdsHandlers(v.Type()) {
				for i := range v.NumField() {
					if other := eventOf[v.Type().Field(i).Name]; other == "" || other == event {
						walk(v.Field(i))
					}
				}
			}
		default:
		}
	}
	walk(reflect.ValueOf(handler))
	return slices.Compact(found)
}

func methodsFor(t reflect.Type, event string) (found []runtime.Frame) {
	receivers := []reflect.Type{t}
	if t.Kind() == reflect.Pointer {
		receivers = append(receivers, t.Elem())
	}
	for _, receiver := range receivers {
		for i := range receiver.NumMethod() {
			method := receiver.Method(i)
			if function, ok := UserFunction(method.Func); ok && eventOf[method.Name] == event {
				found = append(found, function)
			}
		}
	}
	return found
}

// holdsHandlers is true of the libraries' types that pass an event on. Others may lead to the whole of a program.
func holdsHandlers(t reflect.Type) bool {
	return t.PkgPath() == "k8s.io/client-go/tools/cache" && strings.Contains(t.Name(), "EventHandler") ||
		slices.ContainsFunc([]string{"internal/source", "handler", "predicate"}, func(name string) bool { return t.PkgPath() == "sigs.k8s.io/controller-runtime/pkg/"+name })
}
