package check

import "github.com/reconsim/reconsim/sim/internal/trace"

// Forbidden fails when an operator makes a request that its roles do not allow.
const Forbidden Name = "forbidden"

var forbidden = &Check{Name: Forbidden, Observe: on(func(_ *View, d trace.Denial) *Failure {
	return &Failure{Check: Forbidden, Cause: d.Asked, Object: d.Object, Message: d.Advice, Grantor: d.Grantor}
})}
