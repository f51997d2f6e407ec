package check

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// isReencoded reports whether one of the user's custom objects has the same value in both runs, in two spellings.
// An operator that stores its finalizer by an update writes the spec as its Go type does, before or after the user's edit.
func isReencoded(o *Outcome, d state.Difference) bool {
	return state.Within(d.Path, "spec") && isCustomGroup(d.Object.Group) && spellAlike(d.Was, d.Is) &&
		slices.ContainsFunc(o.History, func(c *trace.Change) bool { return c.Object == d.Object && c.By.Role == trace.ByUser })
}

// isQuoted reports whether a number has become a string. A webhook that decodes an object
// writes a quantity of 4 back as "4", and may do so only at a create.
func isQuoted(d state.Difference) bool {
	return !isWhole(d) && d.Was != nil && d.Is != nil && fmt.Sprint(d.Was) == fmt.Sprint(d.Is)
}

// spellAlike reports whether two values are both empty, or one quantity, or one duration.
func spellAlike(a, b any) bool {
	isZero := func(value any) bool { return value == nil || reflect.ValueOf(value).IsZero() }
	amount, amountErr := resource.ParseQuantity(fmt.Sprint(a))
	otherAmount, otherAmountErr := resource.ParseQuantity(fmt.Sprint(b))
	span, spanErr := time.ParseDuration(fmt.Sprint(a))
	otherSpan, otherSpanErr := time.ParseDuration(fmt.Sprint(b))
	return isZero(a) && isZero(b) || amountErr == nil && otherAmountErr == nil && amount.Equal(otherAmount) || spanErr == nil && otherSpanErr == nil && span == otherSpan
}
