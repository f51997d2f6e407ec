package fault

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"slices"
	"syscall"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// The ways in which a call can fail.
const (
	internalError   = "500"
	unavailable     = "503"
	tooManyRequests = "429"
	timeout         = "timeout"
	reset           = "reset"
)

// apiError fails a call before it is served, and in a burst the next ones of its name.
var apiError = &Fault{
	Odds:   schedule.Odds{Type: "api-error", At: schedule.Request, Sweep: 2, Draw: drawError},
	Strike: failCall,
	Tell: func(e *trace.Entry) string {
		told := fmt.Sprintf("its %s fails with %s", phrase.Request(e), errorName(e.Departure))
		if e.IsLookup() {
			return told
		}
		return told + ", and nothing is stored"
	},
	Mildest: func(d schedule.Departure) schedule.Departure {
		d.Moves, d.Variant = 0, internalError
		return d
	},
}

// drawError makes most bursts of 429s longer than the ten retries of client-go, which
// hide a shorter one from the controller.
func drawError(d *schedule.Dice) schedule.Departure {
	departure := schedule.Departure{Variant: d.OneOf(internalError, unavailable, tooManyRequests, timeout, reset)}
	if d.Chance(0.25) {
		departure.Moves = 2 + d.Below(4)
	}
	if departure.Variant == tooManyRequests && d.Chance(0.6) {
		departure.Moves = 11 + d.Below(3)
	}
	return departure
}

func failCall(in *Injector, m *world.Move, d *schedule.Departure) {
	c := m.Call
	if c == nil {
		return
	}
	answerFirst(c, func() world.Answer { return c.Fail(errorOf(c, d)) })
	in.Mark(d, c.Entry)
	if m.Reflector != nil {
		// An informer backs off for up to a minute, so a burst would only idle the run away.
		m.Reflector.Lost()
	} else if d.Moves > 1 {
		remainder := *d
		remainder.Moves--
		in.Keep(Effect{Offered: func(next *world.Move) Verdict {
			if next.Process != m.Process || next.Call == nil || next.Call.Name != c.Name {
				return GoOn
			}
			next.Before = append(next.Before, func() { failCall(in, next, &remainder) })
			return Claimed
		}})
	}
}

// answerFirst answers a call before anyone else can.
func answerFirst(c *world.Call, answer func() world.Answer) {
	c.Instead = slices.Insert(c.Instead, 0, func() (world.Answer, bool) { return answer(), true })
}

// errorOf returns the error of a strike's variant. Only a 429 says Retry-After:
// client-go would quietly repeat a write whose reply was lost.
func errorOf(c *world.Call, d *schedule.Departure) error {
	switch d.Variant {
	case reset:
		return &net.OpError{Op: "read", Net: "tcp", Err: syscall.ECONNRESET}
	case tooManyRequests:
		seconds := 1
		if c.Inline {
			seconds = 0 // The client would sleep with its mutex held.
		}
		return apierrors.NewTooManyRequests("too many requests, please try again later", seconds)
	case unavailable:
		return apierrors.NewServiceUnavailable("the server is currently unable to handle the request")
	case timeout:
		return apierrors.NewTimeoutError("request did not complete within the allotted timeout", 0)
	default:
		return apierrors.NewInternalError(errors.New("the storage did not answer"))
	}
}

func errorName(d *schedule.Departure) string {
	if d.Variant == reset {
		return "a connection reset"
	}
	return "a " + cmp.Or(d.Variant, internalError)
}
