package engine

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// An inbox is how other goroutines reach the scheduler's.
type inbox struct {
	mu     sync.Mutex
	posted []func()
	wake   chan struct{}
	// arrivals are the parked goroutines that are not yet moves.
	arrivals []arrival
}

// An arrival is a goroutine that has parked. Several race to do so, so they are
// admitted in an order that depends only on what they want.
type arrival struct {
	name, detail string
	body         []byte
	admit        func()
}

// post has the scheduler call f, once every goroutine is idle.
func (in *inbox) post(f func()) {
	in.mu.Lock()
	in.posted = append(in.posted, f)
	in.mu.Unlock()
	in.stir()
}

func (in *inbox) arrive(a arrival) {
	in.mu.Lock()
	in.arrivals = append(in.arrivals, a)
	in.mu.Unlock()
	in.stir()
}

func (in *inbox) stir() {
	select {
	case in.wake <- struct{}{}:
	default:
	}
}

// drain calls what was posted.
func (in *inbox) drain() {
	for {
		in.mu.Lock()
		posted := in.posted
		in.posted = nil
		in.mu.Unlock()
		if len(posted) == 0 {
			return
		}
		for _, f := range posted {
			f()
		}
	}
}

func (in *inbox) admitArrivals() {
	in.mu.Lock()
	arrivals := in.arrivals
	in.arrivals = nil
	in.mu.Unlock()
	slices.SortStableFunc(arrivals, func(a, b arrival) int {
		return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.detail, b.detail), slices.Compare(a.body, b.body))
	})
	for _, a := range arrivals {
		a.admit()
	}
}
