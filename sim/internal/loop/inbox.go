package loop

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// An inbox is how other goroutines reach the scheduler's.
type inbox struct {
	mu       sync.Mutex
	posted   []func()
	arrivals []Arrival
	wake     chan struct{}
}

// An Arrival is a goroutine that has parked. Several race to do so, so they are
// admitted in the order of their names, details and bodies.
type Arrival struct {
	Name, Detail string
	Body         []byte
	Admit        func()
}

// Post has the scheduler call f, once every goroutine is idle.
func (in *inbox) Post(f func()) {
	in.mu.Lock()
	in.posted = append(in.posted, f)
	in.mu.Unlock()
	in.Wake()
}

// Arrive has the scheduler admit a, once every goroutine is idle.
func (in *inbox) Arrive(a Arrival) {
	in.mu.Lock()
	in.arrivals = append(in.arrivals, a)
	in.mu.Unlock()
	in.Wake()
}

// Wake ends the scheduler's pause, if it is in one.
func (in *inbox) Wake() {
	select {
	case in.wake <- struct{}{}:
	default:
	}
}

// Drain calls what was posted. Only the scheduler may call it.
func (in *inbox) Drain() {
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

func (in *inbox) admit() {
	in.mu.Lock()
	arrivals := in.arrivals
	in.arrivals = nil
	in.mu.Unlock()
	slices.SortStableFunc(arrivals, func(a, b Arrival) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Detail, b.Detail), slices.Compare(a.Body, b.Body))
	})
	for _, a := range arrivals {
		a.Admit()
	}
}
