package compat

import (
	"reflect"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// A Controller is controller-runtime's own, whose type is internal to it but
// whose fields are exported.
type Controller struct{ fields reflect.Value }

// ControllerOf reports whether a runnable is a controller.
func ControllerOf(runnable manager.Runnable) (Controller, bool) {
	value := reflect.ValueOf(runnable)
	if value.Kind() != reflect.Pointer || value.IsNil() {
		return Controller{}, false
	}
	value = value.Elem()
	return Controller{value}, strings.HasSuffix(value.Type().PkgPath(), "controller-runtime/pkg/internal/controller")
}

// Name returns the name that the controller was made with.
func (c Controller) Name() string { return c.fields.FieldByName("Name").String() }

// WarmsUp reports whether the controller starts its sources before it leads.
func (c Controller) WarmsUp() bool {
	enabled := c.fields.FieldByName("EnableWarmup")
	return enabled.IsValid() && !enabled.IsNil() && enabled.Elem().Bool()
}

// Reconciler returns the field that holds the user's reconciler, or nil if that
// has a request type of its own.
func (c Controller) Reconciler() *reconcile.Reconciler {
	do, _ := c.fields.FieldByName("Do").Addr().Interface().(*reconcile.Reconciler)
	return do
}

// OnQueue has f called when the controller makes its queue, on the goroutine that
// then starts its sources. The queue gets the name that f returns; with none, it
// keeps no metrics.
func (c Controller) OnQueue(f func(name string) string) {
	field := c.fields.FieldByName("NewQueue")
	newQueue := reflect.ValueOf(field.Interface())
	field.Set(reflect.MakeFunc(field.Type(), func(args []reflect.Value) []reflect.Value {
		args[0] = reflect.ValueOf(f(args[0].String()))
		made := newQueue.Call(args)
		if queue, ok := made[0].Interface().(priorityQueue); ok {
			made[0] = reflect.ValueOf(closingCalmly(queue))
		} else {
			bufferHandovers(made[0].Interface(), int(c.fields.FieldByName("MaxConcurrentReconciles").Int()))
		}
		return made
	}))
}
