package bubble

import (
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"github.com/reconsim/reconsim/sim/internal/compat"
)

// A Bubble is the handle that a body has on its watchdog.
type Bubble struct {
	beats atomic.Uint64
	door  door
}

// Beat tells the watchdog that the run is moving.
func (b *Bubble) Beat() { b.beats.Add(1) }

// A Goroutine is one entry of a stack dump.
type Goroutine = compat.Goroutine

// Run calls body in a new bubble. If the bubble hangs, it calls release inside
// it, which should end the waits that it can, and returns why. It also does so,
// with a nil result, when done is closed and the bubble does not move.
// Goroutines that body leaves behind stay blocked for good. A panic of body is
// raised again in the caller.
func Run(done <-chan struct{}, body func(*Bubble), release func()) *Hang {
	b := &Bubble{}
	finished := make(chan string, 1)
	go func() {
		var failure string
		defer func() { finished <- failure }()
		compat.Bubble(func() {
			defer b.door.open()()
			failure = protect(func() { body(b) })
		})
	}()
	failure, hang := b.watch(done, finished, release)
	if failure != "" {
		panic(failure)
	}
	return hang
}

func protect(f func()) (failure string) {
	defer func() {
		if r := recover(); r != nil {
			failure = fmt.Sprintf("reconsim: bug in the simulator: %v\n\n%s", r, debug.Stack())
		}
	}()
	f()
	return ""
}
