package sim

import (
	"context"

	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/reconsim/reconsim/sim/internal/host"
)

// An Operator is one process under test. Make it with [Manager] or [Process].
type Operator struct{ hosted host.Operator }

// A ManagerOption edits the options that a manager is built from: cache
// selectors, transforms, leader election and so on. No listener is ever opened.
type ManagerOption func(*ctrl.Options)

// Manager returns an operator that is a real controller-runtime manager. setup
// adds its controllers and webhooks. It is called again at every start, so a
// restart loses all that it built.
func Manager(name string, setup func(ctrl.Manager) error, options ...ManagerOption) Operator {
	hosted := host.Operator{Name: name, Setup: setup}
	for _, option := range options {
		if option != nil {
			hosted.Options = append(hosted.Options, option)
		}
	}
	return Operator{hosted}
}

// Process returns an operator that is any program with a rest.Config. run is
// called again at every start. If it returns before ctx ends, the process has
// exited, and is restarted.
func Process(name string, run func(ctx context.Context, config *rest.Config) error) Operator {
	return Operator{host.Operator{Name: name, Run: run}}
}

// Name returns the name that scenario files and reports know the operator by.
func (o Operator) Name() string { return o.hosted.Name }
