package bubble

import (
	"iter"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/compat"
)

// The watchdog counts its looks rather than reading the clock, so that a pause in a
// debugger is not taken for a hang.
const lookEvery = 300 * time.Millisecond

// patience is the number of looks that must show a cause.
var patience = map[Cause]int{Mutex: 3, Outside: 15, Network: 30, System: 100, Busy: 60}

const (
	// busyAfter is the processor time that the process may use while virtual time stands still.
	busyAfter = 20 * time.Second
	// endlessAfter is what it may use while only virtual time moves.
	endlessAfter = 5 * time.Minute
	// unwindFor is what a released bubble gets to finish.
	unwindFor = 2 * time.Second
)

// A look is what the watchdog sees of a bubble that has not beaten since the last.
type look struct {
	Hang
	// othersWork is set if a goroutine outside the bubble only lacks a processor. It may
	// be about to end the wait.
	othersWork bool
	used       time.Duration
}

func takeLook() look {
	inside, outside := compat.Goroutines()
	working := func(g Goroutine) bool { return g.Wait() == compat.Working }
	return look{diagnose(inside), slices.ContainsFunc(outside, working), processorTime()}
}

// A standstill is the evidence since a bubble last beat.
type standstill struct {
	looks, waits map[Cause]int
	// began and moved are the processor time at the first look, and when virtual time was last seen to move.
	began, moved time.Duration
	clock        time.Time
}

// judge returns a hang once the looks prove one. It reads the bubble's clock only then.
func (s *standstill) judge(l look, clock func() time.Time) *Hang {
	if s.looks == nil {
		*s = standstill{looks: map[Cause]int{}, waits: map[Cause]int{}, began: l.used, moved: l.used, clock: clock()}
	}
	if s.looks[l.Cause]++; l.Cause == Busy {
		clear(s.waits)
	} else if !l.othersWork {
		s.waits[l.Cause]++
	}
	l.After = l.used - s.moved
	if enough := patience[l.Cause]; s.waits[l.Cause] < enough && (s.looks[l.Cause] < enough || l.After < busyAfter) {
		return nil
	}
	now := clock()
	if now.Equal(s.clock) {
		return &l.Hang
	}
	if l.used-s.began > endlessAfter {
		return &Hang{Cause: Endless, Goroutine: l.Goroutine, After: l.used - s.began}
	}
	clear(s.looks)
	clear(s.waits)
	s.moved, s.clock = l.used, now
	return nil
}

// A watch judges a bubble from outside.
type watch struct {
	beats uint64
	still standstill
}

// look returns the hang, if the looks so far prove one, and whether the bubble has beaten since the last.
func (w *watch) look(b *Bubble) (hang *Hang, moved bool) {
	if beats := b.beats.Load(); beats != w.beats {
		*w = watch{beats: beats}
		return nil, true
	}
	return w.still.judge(takeLook(), b.clock), false
}

// Adopt returns a handle on the bubble that the caller is in, and that lasts as long as the program.
func Adopt() *Bubble {
	b, opened := &Bubble{}, make(chan struct{})
	// While packages are initialised the caller is locked to its thread, and a coroutine would be too.
	go func() {
		defer close(opened)
		b.door.open()
	}()
	<-opened
	return b
}

// Hangs watches an adopted bubble from outside, for ever. It yields a hang each time that
// one is proved, with how often that has been since virtual time last moved.
func (b *Bubble) Hangs() iter.Seq2[*Hang, int] {
	return func(yield func(*Hang, int) bool) {
		var w watch
		var at time.Time
		for times := 0; ; time.Sleep(lookEvery) {
			hang, _ := w.look(b)
			if hang == nil {
				continue
			}
			if !at.Equal(w.still.clock) {
				at, times = w.still.clock, 0
			}
			times, w.still = times+1, standstill{}
			if !yield(hang, times) {
				return
			}
		}
	}
}

func (b *Bubble) clock() (now time.Time) {
	b.door.call(func() { now = time.Now() })
	return now
}

// watch waits until the bubble has finished or hangs.
func (b *Bubble) watch(done <-chan struct{}, finished <-chan string, release func()) (failure string, hang *Hang) {
	var w watch
	for {
		select {
		case failure := <-finished:
			return failure, nil
		case <-time.After(lookEvery):
		}
		hang, moved := w.look(b)
		if hang == nil && !moved && closed(done) {
			hang = &Hang{Cause: Busy}
		}
		if hang != nil {
			b.door.call(release)
			awaitEnd(finished)
			return "", hang
		}
	}
}

// awaitEnd waits for a released bubble for as long as that is getting on.
func awaitEnd(finished <-chan string) {
	limit := processorTime() + unwindFor
	for {
		select {
		case <-finished:
			return
		case <-time.After(lookEvery):
		}
		if l := takeLook(); l.Cause != Busy || l.used > limit {
			return
		}
	}
}

func closed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
