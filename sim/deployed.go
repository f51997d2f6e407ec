package sim

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/sim/internal/hunt"
	"github.com/reconsim/reconsim/sim/internal/pod"
	"github.com/reconsim/reconsim/sim/internal/world"
)

func init() {
	deployed.Operator = func(program *deployed.Program) (any, func()) {
		d := pod.Deploy(program)
		d.Call = Call
		return Operator{hosted: world.Operator{Operator: d.Operator()}}, d.NewRun
	}
	deployed.Leave = func(ctx context.Context, config any, samples []*unstructured.Unstructured) (*deployed.Legacy, error) {
		c := config.(Config)
		c.EnableBuiltins = []string{"all"}
		setup, err := c.setup()
		if err != nil {
			return nil, err
		}
		return hunt.Leave(ctx, setup, sorted(setup, samples))
	}
}
