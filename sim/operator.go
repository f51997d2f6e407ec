package sim

import (
	"context"

	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// An Operator is one process under test. Make it with [Manager] or [Process].
type Operator struct{ hosted world.Operator }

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
	return Operator{world.Operator{Operator: hosted}}
}

// Process returns an operator that is any program with a rest.Config. run is
// called again at every start. If it returns before ctx ends, the process has
// exited, and is restarted.
func Process(name string, run func(ctx context.Context, config *rest.Config) error) Operator {
	return Operator{world.Operator{Operator: host.Operator{Name: name, Run: run}}}
}

// Replicas returns the operator with n processes. They elect a leader if their code
// does, and otherwise all work at once. Stories call them "name", "name#2" and so on.
func (o Operator) Replicas(n int) Operator {
	if o.hosted.Replicas = n; n < 1 {
		o.hosted.Replicas = -1 // 0 would stand for 1.
	}
	return o
}

// Name returns the name that scenario files and reports know the operator by.
func (o Operator) Name() string { return o.hosted.Name }

// made reports whether the operator came from Manager or Process.
func (o Operator) made() bool {
	return o.Name() != "" && (o.hosted.Setup != nil || o.hosted.Run != nil || o.hosted.Main != nil)
}
