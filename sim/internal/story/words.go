package story

import (
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A line spells out fieldsInLine changed fields, and valueInLine characters of a value.
const (
	fieldsInLine = 2
	valueInLine  = 47
)

func differences(c *trace.Change) []state.Difference {
	return state.Diff(c.Object, state.Content(c.Old), state.Content(c.New))
}

// describeChange says what a change did, such as "creates Pod web-0".
func describeChange(c *trace.Change) string {
	switch {
	case c.Old == nil:
		return "creates " + c.Object.String()
	case c.New == nil && c.Verb != "delete" && c.Verb != "deletecollection":
		return "removes the last finalizer of " + c.Object.String() + ", which is gone"
	case c.New == nil:
		return "deletes " + c.Object.String()
	case c.Old.GetDeletionTimestamp() == nil && c.New.GetDeletionTimestamp() != nil:
		return "deletes " + c.Object.String() + ", which is now terminating"
	}
	return fmt.Sprintf("updates %s to version %d%s", c.Object, c.Ordinal, describeFields(differences(c)))
}

func describeFields(changed []state.Difference) string {
	// Times and generations tell least, so they come last.
	var telling, rest []string
	for _, d := range changed {
		text := fmt.Sprintf("%s %s → %s", d.Path, d.ShowWithin(d.Was, valueInLine), d.ShowWithin(d.Is, valueInLine))
		if d.Was == nil {
			text = d.Path + " = " + d.ShowWithin(d.Is, valueInLine)
		}
		if strings.HasSuffix(d.Path, "Time") || strings.HasSuffix(d.Path, "].observedGeneration") || strings.HasSuffix(d.Path, "].message") || strings.HasSuffix(d.Path, "].reason") {
			rest = append(rest, text)
		} else {
			telling = append(telling, text)
		}
	}
	all := append(telling, rest...)
	switch {
	case len(all) == 0:
		return ""
	case len(all) > fieldsInLine:
		return fmt.Sprintf(": %s and %d more", strings.Join(all[:fieldsInLine], ", "), len(all)-fieldsInLine)
	default:
		return ": " + strings.Join(all, ", ")
	}
}

func cut(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

// request names what an entry asks for, such as "update of WebApp shop's status".
func request(e *trace.Entry) string {
	switch {
	case e.Verb == "call":
		return fmt.Sprintf("call %q", e.Text)
	case e.Subresource != "":
		return fmt.Sprintf("%s %s of %s", e.Subresource, e.Verb, e.Object)
	case e.Object.Name == "" && e.Verb == "create":
		return "create of a " + e.Object.Kind
	default:
		return e.Verb + " of " + e.Object.String()
	}
}

func describeRequest(e *trace.Entry) string {
	switch {
	case e.Departure != nil:
		return describeFault(e)
	case e.Err != nil && e.Verb != "call":
		return fmt.Sprintf("its %s is refused: %s", request(e), reason(e.Err))
	case e.Err != nil:
		return fmt.Sprintf("its %s fails: %s", request(e), reason(e.Err))
	case len(e.Changes) > 0:
		return describeChange(e.Changes[0])
	case e.Verb == "call":
		return fmt.Sprintf("calls %q", e.Text)
	case e.Verb == "get":
		return "gets " + e.Object.String() + " from the API server"
	case e.Verb == "list":
		return "lists each " + e.Object.Kind + " from the API server"
	case e.Verb == "watch":
		return "starts to watch each " + e.Object.Kind
	default:
		return "its " + request(e) + " changes nothing"
	}
}

func reason(err error) string {
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) {
		return string(apierrors.ReasonForError(err))
	}
	return cut(err.Error(), 200)
}

func describeStep(e *trace.Entry) string {
	s := e.Step
	switch {
	case s.Verb == step.Settle:
		return "waits until the cluster is at rest"
	case s.Settles():
		return "at rest, checks: " + s.String()
	case s.Verb == step.Advance:
		return fmt.Sprintf("lets %s pass", s.For)
	case s.Verb == step.Do && len(e.Changes) == 1:
		return fmt.Sprintf("%q %s", s.Name, describeChange(e.Changes[0]))
	case s.Verb == step.Do:
		return fmt.Sprintf("does %q", s.Name)
	case e.Err != nil:
		return fmt.Sprintf("tries to %s, which is refused: %s", s, reason(e.Err))
	case len(e.Changes) == 0:
		return fmt.Sprintf("tries to %s, which changes nothing", s)
	case s.Options.PropagationPolicy != nil:
		return fmt.Sprintf("%s (propagation %s)", describeChange(e.Changes[0]), *s.Options.PropagationPolicy)
	default:
		return describeChange(e.Changes[0]) + describeSpec(e.Changes[0])
	}
}

func describeSpec(c *trace.Change) string {
	if c.Old != nil {
		return ""
	}
	spec := state.Fields{"spec": state.Content(c.New)["spec"]}
	if fields := state.Diff(c.Object, nil, spec); len(fields) <= 2*fieldsInLine {
		return describeFields(fields)
	}
	return ""
}

func describeRead(e *trace.Entry) string {
	first, last := e.Behind[0], e.Behind[len(e.Behind)-1]
	switch {
	case e.Verb == "list":
		return "lists each " + e.Object.Kind + " from a cache that " + lacking(e.Behind)
	case first.Old == nil:
		return fmt.Sprintf("does not find %s in its cache, though it has been created", e.Object)
	case last.New == nil:
		return fmt.Sprintf("reads %s from its cache, though it is gone", e.Object)
	default:
		return fmt.Sprintf("reads %s from its cache at version %d of %d", e.Object, first.Ordinal-1, last.Ordinal)
	}
}

// lacking says what a cache has yet to see.
func lacking(behind []*trace.Change) string {
	c := behind[0]
	what := fmt.Sprintf("version %d of %s", c.Ordinal, c.Object)
	switch {
	case c.Old == nil:
		what = "the new " + c.Object.String()
	case c.New == nil:
		what = "the deletion of " + c.Object.String()
	}
	if len(behind) > 1 {
		what += " and " + count(len(behind)-1, "later change")
	}
	return "has not seen " + what
}

func describeEnd(reconcile *trace.Reconcile) string {
	switch {
	case reconcile.Terminal:
		return "ends with a terminal error: " + cut(reconcile.Err.Error(), 200)
	case reconcile.Err != nil:
		return "returns an error: " + cut(reconcile.Err.Error(), 200)
	case reconcile.RequeueAfter > 0:
		return fmt.Sprintf("asks to be run again in %s", round(reconcile.RequeueAfter))
	case reconcile.Requeue:
		return "asks to be run again"
	default:
		return "returns with no error and no requeue"
	}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func round(d time.Duration) time.Duration { return d.Round(time.Millisecond) }
