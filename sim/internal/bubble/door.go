package bubble

import (
	"iter"
	"sync/atomic"

	"github.com/reconsim/reconsim/sim/internal/compat"
)

// A door is a way to call a function inside a bubble from outside. Nothing outside
// may touch a bubble's channels, and waiting for an outside channel is not idle.
// But a suspended coroutine is idle, and can be resumed from anywhere.
type door struct {
	// coroutine is taken out while it is in use.
	coroutine atomic.Pointer[coroutine]
	shut      atomic.Bool
}

type coroutine struct {
	errand func()
	resume func() (struct{}, bool)
}

// open is called inside the bubble.
func (d *door) open() (shut func()) {
	c := &coroutine{}
	var stop func()
	c.resume, stop = iter.Pull(func(suspend func(struct{}) bool) {
		for suspend(struct{}{}) {
			c.errand()
		}
	})
	c.resume()
	d.coroutine.Store(c)
	return func() {
		d.shut.Store(true)
		if d.coroutine.Swap(nil) != nil {
			stop()
		}
	}
}

// call runs f inside the bubble, unless that has finished. The runtime keeps a bubble's
// count of running goroutines right only if a coroutine is resumed from within some
// bubble, so this enters one, and keeps it from looking deadlocked meanwhile.
func (d *door) call(f func()) {
	c := d.coroutine.Swap(nil)
	if c == nil {
		return
	}
	c.errand = f
	outside := make(chan struct{})
	compat.Bubble(func() {
		go func() { <-outside }()
		c.resume()
		close(outside)
	})
	if !d.shut.Load() {
		d.coroutine.Store(c)
	}
}
