package story

import (
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

func describeRequest(e *trace.Entry) string {
	switch {
	case e.Departure != nil:
		return describeFault(e)
	case e.Verb == "get" && apierrors.IsNotFound(e.Err):
		return "does not find " + e.Object.String() + " on the API server"
	case e.Err != nil && e.Verb != "call":
		return fmt.Sprintf("its %s is refused: %s", phrase.Request(e), phrase.Reason(e.Err))
	case e.Err != nil:
		return fmt.Sprintf("its %s returns an error: %s", phrase.Request(e), phrase.Reason(e.Err))
	case len(e.Changes) > 0 && e.Subresource == "eviction":
		return "evicts " + e.Object.String()
	case len(e.Changes) > 0:
		return phrase.Change(e.Changes[0])
	case e.Verb == "call":
		return fmt.Sprintf("calls %q", e.Text)
	case e.Verb == "get":
		return "gets " + e.Object.String() + " from the API server"
	case e.Verb == "list":
		return "lists each " + e.Object.Kind + " from the API server"
	case e.Verb == "watch":
		return "starts to watch each " + e.Object.Kind
	default:
		return "its " + phrase.Request(e) + " changes nothing"
	}
}

func describeRead(e *trace.Entry) string {
	if len(e.Behind) == 0 && e.Verb == "list" {
		return "lists each " + e.Object.Kind + " from its cache"
	} else if len(e.Behind) == 0 {
		return "reads " + e.Object.String() + " from its cache"
	}
	first, last := e.Behind[0], e.Behind[len(e.Behind)-1]
	switch {
	case e.Verb == unseen:
		return "acts while its cache " + phrase.Lacking(e.Behind)
	case e.Verb == "list":
		return "lists each " + e.Object.Kind + " from a cache that " + phrase.Lacking(e.Behind)
	case first.Old == nil:
		return fmt.Sprintf("does not find %s in its cache, though it has been created", e.Object)
	case last.New == nil:
		return fmt.Sprintf("reads %s from its cache, though it is gone", e.Object)
	default:
		return fmt.Sprintf("reads %s from its cache at version %d of %d", e.Object, first.Ordinal-1, last.Ordinal)
	}
}

func describeEnd(reconcile *trace.Reconcile) string {
	switch {
	case reconcile.Terminal:
		return "ends with a terminal error: " + phrase.Cut(reconcile.Err.Error(), 200)
	case reconcile.Err != nil:
		return "returns an error: " + phrase.Cut(reconcile.Err.Error(), 200)
	case reconcile.RequeueAfter > 0:
		return fmt.Sprintf("asks to be run again in %s", phrase.Round(reconcile.RequeueAfter))
	case reconcile.Requeue:
		return "asks to be run again"
	default:
		return "returns with no error and no requeue"
	}
}

func describeStep(e *trace.Entry) string {
	if e.Tell == nil {
		return e.Step.String()
	}
	return e.Tell(e)
}

// describeFault names the fault, and says what it did.
func describeFault(e *trace.Entry) string { return string(e.Departure.Type) + ": " + e.Tell(e) }
