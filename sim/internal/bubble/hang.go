package bubble

import (
	"fmt"
	"strings"
	"time"
)

// A Cause is what keeps a bubble from becoming idle.
type Cause int

// The causes, from the least telling to the most.
const (
	Outside Cause = iota // a channel or WaitGroup that was made outside the bubble
	Network
	Mutex
	Busy
)

// A Hang describes a bubble that has stopped moving.
type Hang struct {
	Cause Cause
	// Goroutine is the one that is not idle.
	Goroutine Goroutine
	// After is the real time for which the bubble stood still.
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
	case Busy:
		return fmt.Sprintf("%s has been running for %s of real time without waiting for anything. "+
			"If it is a busy loop, make it sleep or wait on a channel", who, h.After.Round(time.Second))
	default:
		return fmt.Sprintf("%s is blocked in %q on a channel or WaitGroup that was made outside the run, so virtual time cannot move. "+
			"Make it in the operator's setup, or anew in Config.BeforeRun", who, h.Goroutine.State)
	}
}

// diagnose finds the goroutine that best explains why the newest bubble is not idle.
func diagnose() *Hang {
	hang := &Hang{}
	best := -1
	for _, g := range Goroutines() {
		if g.idle() {
			continue
		}
		cause := causeOf(g.State)
		score := 2 * int(cause)
		if g.UserFrame() != "" {
			score++
		}
		if score > best {
			best, hang = score, &Hang{Cause: cause, Goroutine: g}
		}
	}
	if best < 0 {
		hang.Cause = Busy
	}
	return hang
}

func causeOf(state string) Cause {
	switch {
	case strings.HasPrefix(state, "sync.Mutex"), strings.HasPrefix(state, "sync.RWMutex"):
		return Mutex
	case strings.HasPrefix(state, "IO wait"):
		return Network
	case strings.HasPrefix(state, "chan "), strings.HasPrefix(state, "select"), strings.HasPrefix(state, "sync."):
		return Outside
	default:
		return Busy
	}
}
