package engine

import (
	"errors"
	"fmt"
	"slices"

	clienttesting "k8s.io/client-go/testing"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/internal/unserved"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// A Setup is what all the runs of a campaign share. sim.Config documents most of it.
type Setup struct {
	world.Config
	check.Settings
	Reactors  []clienttesting.Reactor
	BeforeRun func()
	// Externals returns what exists outside the cluster. It may be nil.
	Externals func() state.Snapshot
	// Watch, if set, is shown each run so far, with its logs and reads, before anything more happens in it.
	Watch func(*check.Outcome)
}

// A StepError is a step that could not be made.
type StepError struct {
	Step *step.Step
	Err  error
}

func (e *StepError) Error() string { return fmt.Sprintf("%s: %v", e.Step.Title(), e.Err) }
func (e *StepError) Unwrap() error { return e.Err }

// setupError returns why the operators go on failing, if that is how the test has set them up.
func (r *run) setupError() error {
	t := r.Rest
	for _, l := range t.CrashLoops() {
		if lacksKind(l.Err) {
			return lacking(l.Operator, l.Err)
		}
		if failed := (*host.SetupError)(nil); errors.As(l.Err, &failed) {
			return fmt.Errorf("operator %s: %w", l.Operator, l.Err)
		}
	}
	// A real main makes its own scheme, so a type that is not in it is the operator's bug.
	ownScheme := slices.ContainsFunc(r.Operators, func(o world.Operator) bool { return o.Main != nil })
	for _, a := range t.Hopeless() {
		if lacksKind(a.Err) && (!ownScheme || compat.IsNoKindMatch(a.Err)) {
			return lacking(a.Who, a.Err)
		}
	}
	return nil
}

// lacksKind passes over a version that Kubernetes has removed, since to ask for that is the operator's bug.
func lacksKind(err error) bool { return host.IsMissingKind(err) && !unserved.Removed(err.Error()) }

func lacking(who string, err error) error {
	fix := "add its Go type to the scheme, with its package's AddToScheme"
	if compat.IsNoKindMatch(err) {
		fix = "add the file of its CustomResourceDefinition to the CRDs"
	}
	return fmt.Errorf("%s %s; %s: %w", who, deployed.MissingKind, fix, err)
}
