package bubble

import (
	"fmt"
	"time"

	"github.com/reconsim/reconsim/sim/internal/compat"
)

// A Cause is what keeps a bubble from becoming idle.
type Cause int

// The causes, from the least telling to the most.
const (
	Outside Cause = iota // a channel or WaitGroup that was made outside the bubble
	Network
	Mutex
	System // a system call, such as waiting for a child process
	Busy
	Endless // virtual time moves, but the scheduler does not get its turn
)

// A Hang describes a bubble that has stopped moving.
type Hang struct {
	Cause Cause
	// Goroutine is the one that is not idle.
	Goroutine Goroutine
	// After is the processor time for which the bubble stood still.
	After time.Duration
}

// Error says who waits for what, and the remedy.
func (h *Hang) Error() string {
	who := "a goroutine"
	if frame := h.Goroutine.UserFrame(); frame != "" {
		who = frame
	}
	switch h.Cause {
	case Mutex:
		return who + " waits for a mutex that was never unlocked, or whose holder waits for virtual time or for the cluster. " +
			"Standard mode cannot tell that from work; exact mode can, so run the test with `reconsim test`"
	case Network:
		return who + " waits on a real socket, so virtual time cannot move. " +
			"Give the operator an in-memory transport or a fake, or set DisableKeepAlives on its http.Transport"
	case System:
		return who + " waits in a system call, as for a child process or a pipe, so virtual time cannot move. Give the operator a fake"
	case Endless:
		return fmt.Sprintf("%s of processor time went by while the run only let virtual time pass; at the end it was in %s. "+
			"A condition or a reactor must return without waiting, and a loop that computes much must sleep for longer", h.After.Round(time.Second), who)
	case Busy:
		return fmt.Sprintf("%s has used %s of processor time without waiting for anything. "+
			"If it is a busy loop, make it sleep or wait on a channel", who, h.After.Round(time.Second))
	default:
		return fmt.Sprintf("%s is blocked in %q on a channel or WaitGroup that was made outside the run, so virtual time cannot move. "+
			"Make it in the operator's setup, or anew in Config.BeforeRun", who, h.Goroutine.State)
	}
}

// causes has no entry for a goroutine that is idle.
var causes = map[compat.Wait]Cause{
	compat.OnChannel: Outside, compat.OnSocket: Network, compat.OnMutex: Mutex, compat.OnSystem: System, compat.Working: Busy,
}

// diagnose finds the goroutine that best explains why a bubble is not idle. If all
// are, the bubble is between two timers, and that is work too.
func diagnose(goroutines []Goroutine) Hang {
	hang, best := Hang{Cause: Busy}, -1
	for _, g := range goroutines {
		cause, holds := causes[g.Wait()]
		if !holds {
			continue
		}
		score := 2 * int(cause)
		if g.UserFrame() != "" {
			score++
		}
		if score > best {
			best, hang = score, Hang{Cause: cause, Goroutine: g}
		}
	}
	return hang
}
