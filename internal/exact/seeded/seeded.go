// Package seeded is the simulator's handle on the seeded runtime, which exact
// mode builds a program with. On stock Go every function here does nothing.
//
// A run calls [Begin] outside its bubble and then [Reseed] inside it, first
// of all and again at every move. From the first Reseed to the end of the run,
// map order, select, timer ties, goroutine order, math/rand, math/rand/v2 and
// crypto/rand are functions of the states given, and a goroutine that waits
// for a mutex counts as idle. That holds for this bubble's goroutines alone.
// A process makes one run at a time.
package seeded

import "runtime"

// hooks are the methods that the overlay adds to [runtime.Frames]. Asking a
// type for them needs no build tag and no linkname, so the overlay is the only
// flag that exact mode takes.
type hooks interface {
	ReconsimBegin()
	ReconsimReseed(state uint64)
	ReconsimEnd()
}

var patched, active = any(new(runtime.Frames)).(hooks)

// Active reports whether the program was built in exact mode.
func Active() bool { return active }

// Begin collects garbage if that is due, and then keeps the process on one
// processor, with the collector held back, until end is called. Call end once,
// also for a run that was abandoned.
func Begin() (end func()) {
	if !active {
		return func() {}
	}
	processors := runtime.GOMAXPROCS(1)
	patched.ReconsimBegin()
	return func() {
		patched.ReconsimEnd()
		runtime.GOMAXPROCS(processors)
	}
}

// Reseed makes what follows a function of state. The first call after [Begin]
// marks the caller's bubble as the run; calls from anywhere else are ignored.
func Reseed(state uint64) {
	if active {
		patched.ReconsimReseed(state)
	}
}
