package bubble

import (
	"fmt"
	"iter"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// A Bubble is the handle that a body has on its watchdog.
type Bubble struct {
	beats   atomic.Uint64
	release atomic.Pointer[func()]
}

// Beat tells the watchdog that the run is moving.
func (b *Bubble) Beat() { b.beats.Add(1) }

// Inside reports whether the caller runs in a bubble. Only there does the clock
// lack a monotonic reading.
func Inside() bool {
	now := time.Now()
	return now == now.Round(0) //nolint:staticcheck // Equal ignores the reading in question.
}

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
		enter(func() {
			defer b.arm(release)()
			failure = protect(func() { body(b) })
		})
	}()
	failure, hang := b.watch(done, finished)
	if failure != "" {
		panic(failure)
	}
	return hang
}

// enter runs f in a new bubble. The testing.T is only the way in: using it, or
// ending its goroutine with Goexit, would crash the process.
func enter(f func()) {
	defer func() {
		if r := recover(); r != nil && !strings.Contains(fmt.Sprint(r), "deadlock") {
			panic(r)
		}
	}()
	synctest.Test(&testing.T{}, func(*testing.T) {
		returned := make(chan struct{})
		go func() {
			defer close(returned)
			f()
		}()
		<-returned
	})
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

// arm leaves a way to run release inside the bubble. Nothing outside may touch
// a bubble's channels, and waiting for an outside channel is not idle. But a
// suspended coroutine is idle, and can be resumed from anywhere.
func (b *Bubble) arm(release func()) (disarm func()) {
	resume, stop := iter.Pull(func(suspend func(struct{}) bool) {
		if suspend(struct{}{}) {
			release()
		}
	})
	resume()
	trigger := func() { resume() }
	b.release.Store(&trigger)
	return func() {
		if b.release.Swap(nil) != nil {
			stop()
		}
	}
}

// rescue runs the armed release. The runtime keeps a bubble's count of running
// goroutines right only if a coroutine is resumed from within some bubble, so
// this enters one, and keeps it from looking deadlocked meanwhile.
func (b *Bubble) rescue() {
	trigger := b.release.Swap(nil)
	if trigger == nil {
		return
	}
	outside := make(chan struct{})
	enter(func() {
		go func() { <-outside }()
		(*trigger)()
		close(outside)
	})
}
