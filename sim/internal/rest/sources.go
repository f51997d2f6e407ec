package rest

import (
	"fmt"
	"slices"
	"time"
)

// A wait is one moment of a wait for rest.
type wait struct {
	now time.Time
	// quiet is the quiet period of this wait.
	quiet time.Duration
}

// A source says why some work is pending, or returns "".
type source func(*Tracker, wait) (why string)

var sources = []source{
	recentProgress,
	heldMoves,
	servedCalls,
	builtinWork,
	startingOperators,
	awaitedLeaders,
	lostInformers,
	reconcilesInFlight,
	awaitedRetries,
	dueTimers,
}

func heldMoves(t *Tracker, _ wait) string {
	if move, ok := t.scheduler.Waiting(); ok && !t.loops.endless {
		return fmt.Sprintf("the move %q has yet to be made", move)
	}
	return ""
}

func servedCalls(t *Tracker, _ wait) string {
	if t.scheduler.Serving() {
		return "a webhook or an external service has not answered"
	}
	return ""
}

func builtinWork(t *Tracker, _ wait) string {
	if t.scheduler.BuiltinsBusy() {
		return "a built-in controller has work ahead, such as starting a Pod"
	}
	return ""
}

func (t *Tracker) pending(w wait) bool {
	return slices.ContainsFunc(sources, func(s source) bool { return s(t, w) != "" })
}

// Reasons says why the cluster is not at rest now.
func (t *Tracker) Reasons() []string {
	var reasons []string
	for _, s := range sources {
		if why := s(t, wait{time.Now(), t.quiet}); why != "" {
			reasons = append(reasons, why)
		}
	}
	return reasons
}
