// Package world is the cluster of one run, and the operators in it.
//
// Everything that an operator asks of the world parks as a move: a request, a call
// of an external service, the start of a reconcile. So do watch events, handlers'
// notifications and the built-in controllers' work. Each move is shown to
// [Hooks.Offered] before it joins the queue, and that is where a fault may hold it
// or strike at it. The world tells what happens as facts. It knows neither which
// faults nor which checks there are.
//
// An operator has one or more replicas, each of which runs one process at a time. A
// process has a reflector for each of its informers.
//
// Discovery, Events and Leases are served at once and are no moves, because
// client-go holds a mutex across the first two, and leader election never rests.
//
// Methods are for the scheduler's goroutine, unless they say otherwise.
package world
