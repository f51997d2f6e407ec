package lab

import (
	"errors"
	"slices"
	"strings"

	"github.com/onsi/gomega"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/engine"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// catchAssertions calls run, and returns the failure of Gomega's global Expect in it.
// That would otherwise fail the test at once, whatever the lab then makes of the run.
func (l *Lab) catchAssertions(p plan.Plan, run func()) error {
	asserts := l.setup.Converged != nil || len(l.setup.Invariants) > 0 ||
		slices.ContainsFunc(p.Steps, func(s *step.Step) bool { return s.Do != nil || s.Condition != nil })
	if l.candid || !asserts {
		run()
		return nil
	}
	return gomega.InterceptGomegaFailure(run)
}

// blame turns an error of a disturbed run into a finding. The undisturbed runs got
// past it, so it is the operator's doing. assertion may be nil.
func blame(o *check.Outcome, assertion error) {
	var escape *world.Escape
	switch {
	case assertion == nil:
	case errors.As(o.Err, &escape):
		escape.Value = assertion.Error()
	case o.Passed() || o.Failure != nil && o.Failure.Check == check.Panic:
		// It was in a fake or in a reconciler, where someone recovered.
		o.Failure, o.Err = nil, &world.Escape{Where: "an assertion", Check: string(check.Converged), Value: assertion.Error()}
	}
	if o.Err == nil || o.Plan.Undisturbed || errors.As(o.Err, &escape) && escape.Check == "" {
		return
	}
	o.Failure, o.Err = failureOf(o.Err), nil
	o.Failure.Run = o
}

func failureOf(err error) *check.Failure {
	var escape *world.Escape
	message := err.Error()
	if errors.As(err, &escape) {
		message = escape.Error()
	}
	f := &check.Failure{Check: check.ErrorLoop, Cause: "start", Message: message}
	if failed := (*engine.StepError)(nil); errors.As(err, &failed) {
		f = check.OfStep(failed.Step, message)
		f.MayHeal, f.TooLate = failed.Step.Verb == step.Do, errors.As(err, new(engine.GoneError))
	} else if escape != nil {
		f = &check.Failure{Check: check.Name(escape.Check), Cause: escape.Where, Message: message, OfUser: true}
	}
	if escape != nil {
		// An assertion's text holds times and whole objects, so only its first line tells one from another.
		first, _, _ := strings.Cut(message, "\n")
		f.Reason, f.Stack = phrase.Gist(first), escape.Stack
	}
	return f
}
