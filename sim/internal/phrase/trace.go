package phrase

import (
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/reconsim/reconsim/internal/plain"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A line spells out fieldsInLine changed fields, and valueInLine characters of a value.
const (
	fieldsInLine = 2
	valueInLine  = 47
)

// Change says what a change did, such as "creates Pod web-0".
func Change(c *trace.Change) string {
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
	return fmt.Sprintf("updates %s to version %d%s", c.Object, c.Ordinal, describeFields(state.Changed(c)))
}

func describeFields(changed []state.Difference) string {
	// Times and generations tell least, so they come last.
	var telling, reasons, rest []string
	for _, d := range changed {
		text := fmt.Sprintf("%s %s → %s", d.Path, d.ShowWithin(d.Was, valueInLine), d.ShowWithin(d.Is, valueInLine))
		if d.Was == nil {
			text = d.Path + " = " + d.ShowWithin(d.Is, valueInLine)
		}
		switch {
		case strings.HasSuffix(d.Path, "Time") || strings.HasSuffix(d.Path, "].observedGeneration") || strings.HasSuffix(d.Path, "].message"):
			rest = append(rest, text)
		case strings.HasSuffix(d.Path, "].reason"):
			reasons = append(reasons, text)
		default:
			telling = append(telling, text)
		}
	}
	all := slices.Concat(telling, reasons, rest)
	if len(all) == 0 {
		return ""
	}
	return ": " + plain.First(all, fieldsInLine)
}

// NewSpec spells out the spec of an object that a change creates, if that is short.
func NewSpec(c *trace.Change) string {
	if c.Old != nil || c.Object.Kind == "Namespace" { // The server writes all of a Namespace's.
		return ""
	}
	spec := state.Fields{"spec": state.Content(c.New)["spec"]}
	if fields := state.Diff(c.Object, nil, spec); len(fields) <= 2*fieldsInLine {
		return describeFields(fields)
	}
	return ""
}

// Request names what an entry asks for, such as "update of WebApp shop's status".
func Request(e *trace.Entry) string {
	switch {
	case e.Verb == "call":
		return fmt.Sprintf("call %q", e.Text)
	case e.Subresource != "":
		return fmt.Sprintf("%s %s of %s", e.Subresource, e.Verb, e.Object)
	case e.Object.Name == "" && e.Verb == "create":
		return "create of " + A(e.Object.Kind)
	default:
		return e.Verb + " of " + e.Object.String()
	}
}

// Reason says why a call failed.
func Reason(err error) string {
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) {
		return string(apierrors.ReasonForError(err))
	}
	return Cut(err.Error(), 200)
}

// Lacking says what a cache has yet to see.
func Lacking(behind []*trace.Change) string {
	c := behind[0]
	what := fmt.Sprintf("version %d of %s", c.Ordinal, c.Object)
	switch {
	case c.Old == nil:
		what = "the new " + c.Object.String()
	case c.New == nil:
		what = "the deletion of " + c.Object.String()
	}
	if len(behind) > 1 {
		what += " and " + Count(len(behind)-1, "later change")
	}
	return "has not seen " + what
}

// Event names what an entry of a watch event brings.
func Event(e *trace.Entry) string {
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
