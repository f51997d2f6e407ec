package sim

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/sim/internal/engine"
	"github.com/reconsim/reconsim/sim/internal/hunt"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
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
		setup, err := withAllBuiltins(config.(Config))
		if err != nil {
			return nil, err
		}
		return hunt.Leave(ctx, setup, sorted(setup, samples))
	}
	deployed.Rehearse = func(ctx context.Context, config any, sets [][]*unstructured.Unstructured) ([]deployed.Rehearsal, error) {
		setup, err := withAllBuiltins(config.(Config))
		if err != nil {
			return nil, err
		}
		givens := make([]*workload.Given, len(sets))
		for i, samples := range sets {
			givens[i] = sorted(setup, samples)
		}
		return hunt.Rehearse(ctx, setup, givens)
	}
}

func withAllBuiltins(c Config) (*engine.Setup, error) {
	c.EnableBuiltins = []string{"all"}
	return c.setup()
}
