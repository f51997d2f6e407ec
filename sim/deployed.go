package sim

import (
	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/sim/internal/pod"
	"github.com/reconsim/reconsim/sim/internal/world"
)

func init() {
	deployed.Operator = func(program *deployed.Program) (any, func()) {
		d := pod.Deploy(program)
		d.Call = Call
		return Operator{hosted: world.Operator{Operator: d.Operator()}}, d.NewRun
	}
}
