package story

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// describeFault names the fault, and says what it did.
func describeFault(e *trace.Entry) string {
	return string(e.Departure.Type) + ": " + effect(e, e.Departure)
}

func effect(e *trace.Entry, d *schedule.Departure) string {
	switch d.Type {
	case schedule.Lag:
		return fmt.Sprintf("%s is held back%s", news(e), lasting(d))
	case schedule.WatchDrop:
		return fmt.Sprintf("the %s watch is cut off%s", e.Lane, lasting(d))
	case schedule.WatchExpire:
		return fmt.Sprintf("the %s watch ends with 410 Gone, so the informer has to list again", e.Lane)
	case schedule.Resync:
		return fmt.Sprintf("the %s informer replays its cache", e.Lane)
	case schedule.APIError:
		if e.Verb == "get" || e.Verb == "list" || e.Verb == "watch" {
			return fmt.Sprintf("its %s fails with %s", request(e), failure(d))
		}
		return fmt.Sprintf("its %s fails with %s, and nothing is stored", request(e), failure(d))
	case schedule.LostReply:
		return fmt.Sprintf("its %s takes effect, but it is told of %s", request(e), failure(d))
	case schedule.Conflict:
		return fmt.Sprintf("another writer moves the version of %s", e.Object)
	case schedule.Slow:
		return fmt.Sprintf("its %s takes %s", request(e), round(d.For))
	case schedule.Crash:
		if e.Verb != "" {
			return "the process dies just before its " + request(e)
		}
		return "the process dies"
	case schedule.StaleReplica:
		return "it lists from an API server that " + behindOrLevel(e)
	case schedule.Drift:
		if len(e.Changes) > 0 {
			return "someone " + describeChange(e.Changes[0])
		}
		return "someone tries to change " + e.Object.String()
	default:
		if e.Err != nil {
			return fmt.Sprintf("its %s fails: %s", request(e), reason(e.Err))
		}
		return fmt.Sprintf("its %s is answered, but never reaches the server", request(e))
	}
}

func behindOrLevel(e *trace.Entry) string {
	if len(e.Behind) == 0 {
		return "is up to date"
	}
	return lacking(e.Behind)
}

func news(e *trace.Entry) string {
	switch e.Verb {
	case "":
		return "every event of the " + e.Lane + " watch"
	case "list":
		return "the list of each " + e.Object.Kind
	case "ADDED":
		return "the event of the new " + e.Object.String()
	case "DELETED":
		return "the event of the deletion of " + e.Object.String()
	default:
		return "the event of the update of " + e.Object.String()
	}
}

func lasting(d *schedule.Departure) string {
	if d.For == 0 {
		return ""
	}
	return fmt.Sprintf(" for %s", round(d.For))
}

func failure(d *schedule.Departure) string {
	switch d.Variant {
	case schedule.Reset:
		return "a connection reset"
	case schedule.Timeout:
		return "a timeout"
	case "":
		return "a 500"
	default:
		return "a " + d.Variant
	}
}
