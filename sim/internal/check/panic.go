package check

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Panic fails when an operator's code panics.
const Panic Name = "panic"

var panics = &Check{Name: Panic, Observe: on(func(_ *View, p trace.Panic) *Failure {
	return &Failure{Check: Panic, Cause: p.Frame, Object: p.Object, Stack: p.Stack, Message: fmt.Sprintf("%s panicked in %s: %s", p.Where, p.Frame, p.Value)}
})}
