package engine

import (
	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/checks"
)

// authorize returns the server's refusal of a call that the operator's roles do not allow.
func (r *run) authorize(c *call) *denial {
	c.request.By.Operator = c.operator
	return (*denial)(r.server.Authorize(c.request))
}

// A denial is the server's error for a request that no role allows.
type denial apiserver.Denial

func (d *denial) failure(c *call) *checks.Failure {
	denied := (*apiserver.Denial)(d)
	return &checks.Failure{Check: checks.Forbidden, Cause: denied.Cause(), Object: c.entry.Object, Message: denied.Advice(c.operator)}
}
