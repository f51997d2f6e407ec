package compat

import (
	"reflect"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Predicates returns the field in which one of controller-runtime's event handlers
// keeps its predicates. It returns nil for any other handler, and for one of a typed source.
func Predicates(handler any) *[]predicate.Predicate {
	value := reflect.Indirect(reflect.ValueOf(handler))
	if value.Kind() != reflect.Struct || !value.CanAddr() || !strings.HasSuffix(value.Type().PkgPath(), "controller-runtime/pkg/internal/source") {
		return nil
	}
	field := value.FieldByName("predicates")
	if !field.IsValid() || field.Type() != reflect.TypeFor[[]predicate.Predicate]() {
		return nil
	}
	return (*[]predicate.Predicate)(field.Addr().UnsafePointer())
}

// Enqueue adds a request to the queue of a controller that has started, as a handler would.
func (c Controller) Enqueue(request reconcile.Request) {
	if queue, ok := c.fields.FieldByName("Queue").Interface().(interface{ Add(reconcile.Request) }); ok {
		queue.Add(request)
	}
}
