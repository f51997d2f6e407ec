package sim

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim/internal/engine"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// A Step is the user's side of a run. It copies its object, and no fault ever
// hits it. Without a Settle between them, a step may come at any moment after
// the one before. Every run ends with a Settle. No namespace means "default".
// A step that the cluster refuses, or whose target never comes, is an error.
type Step struct {
	parts []step.Step
	err   error
}

// Apply is a forced server-side apply of the object's JSON, less status and
// server-set metadata, so a field that omitempty drops needs Patch. It waits
// while its target is terminating. An owner reference with no UID gets that of
// the owner that it names, once there is one.
func Apply(obj client.Object) Step { return about(obj, step.Step{Verb: step.Apply}) }

// Patch sends a JSON merge patch to the object that obj names, once that exists.
func Patch(obj client.Object, mergePatch string) Step {
	return about(obj, step.Step{Verb: step.Patch, Patch: mergePatch})
}

// Delete deletes the object that obj names. If that is already gone, it does nothing.
func Delete(obj client.Object, options ...client.DeleteOption) Step {
	all := (&client.DeleteOptions{}).ApplyOptions(options).AsDeleteOptions()
	return about(obj, step.Step{Verb: step.Delete, Options: *all.DeepCopy()})
}

// Settle waits for rest, and runs the checks. Faults may strike until the work is done, and then heal.
func Settle() Step { return single(step.Step{Verb: step.Settle}) }

// Advance lets virtual time pass, while the operators work.
func Advance(d time.Duration) Step { return single(step.Step{Verb: step.Advance, For: d}) }

// Do calls f inside the run, with a client that reads no cache. The operators
// go on only while f sleeps, which takes virtual time, so Gomega's Eventually
// and Consistently work here. Faults strike meanwhile; after one, f's next read is
// answered only at rest. If f fails in an undisturbed run, its error or its panic
// reaches the caller of the campaign. In any other run, that is a finding.
func Do(name string, f func(ctx context.Context, c client.Client) error) Step {
	if f == nil {
		return Invalid(fmt.Errorf("Do(%q) has no function", name))
	}
	return single(step.Step{Verb: step.Do, Name: name, Do: f})
}

// Assert settles, and then fails the check "converged" unless an object has all
// the fields that obj has. A list matches one of the same length, item by item.
// With no name, any object of the kind may match.
func Assert(obj client.Object) Step { return about(obj, step.Step{Verb: step.Assert}) }

// Error is the opposite of Assert: no object may match.
func Error(obj client.Object) Step { return about(obj, step.Step{Verb: step.Error}) }

// Expect settles, and then fails the check "converged" unless the condition holds.
func Expect(name string, condition Condition) Step {
	if condition == nil {
		return Invalid(fmt.Errorf("Expect(%q) has no condition", name))
	}
	return single(step.Step{Verb: step.Expect, Name: name, Condition: condition})
}

// Fault places a fault by hand, whatever Config.Faults allows. Undisturbed runs leave it out.
func Fault(spec FaultSpec) Step {
	placed := step.Fault{
		Type: schedule.Type(spec.Type), Operator: spec.Operator, Kind: spec.Kind, Name: spec.Name,
		Verb: spec.Verb, For: spec.For, Count: spec.Count,
	}
	if spec.On != nil {
		on := step.Trigger(*spec.On)
		placed.On = &on
	}
	return single(step.Step{Verb: step.Place, Fault: placed})
}

// Restart stops an operator gracefully, as SIGTERM does, and lets it start again. Its
// replicas go one after the other. The next step may come while the last is still down, though a Settle waits for it.
func Restart(operator string) Step { return single(step.Step{Verb: step.Restart, Name: operator}) }

// Upgrade is a Restart after which the operator runs the code of to. It keeps its name
// and its replicas. If the new release has new CRDs, Apply them first.
func Upgrade(operator string, to Operator) Step {
	if !to.made() {
		return Invalid(fmt.Errorf("Upgrade(%q) needs an operator made with sim.Manager or sim.Process", operator))
	}
	return single(step.Step{Verb: step.Upgrade, Name: operator, To: to.hosted})
}

// Group makes one Step of several.
func Group(steps ...Step) Step {
	group := Step{parts: []step.Step{}}
	for _, s := range steps {
		if s.parts == nil && s.err == nil {
			return Invalid(errors.New("a step is the zero Step; make it with Apply, Patch or another function of this package"))
		}
		if s.err != nil {
			return s
		}
		group.parts = append(group.parts, s.parts...)
	}
	return group
}

// Invalid returns a step that makes its campaign return err. It lets a function
// that builds steps fail without a second result.
func Invalid(err error) Step { return Step{err: err} }

// From says where the step was written, such as "scale.yaml:12", for messages.
// Within a group, a step that has a place keeps it.
func (s Step) From(place string) Step {
	s.parts = slices.Clone(s.parts)
	for i := range s.parts {
		if s.parts[i].From == "" {
			s.parts[i].From = place
		}
	}
	return s
}

// GoString describes the step, which is how rapid prints a generated workload.
func (s Step) GoString() string {
	words := make([]string, len(s.parts))
	for i, part := range s.parts {
		words[i] = part.String()
		if part.Given != nil {
			words[i] += " " + part.Given.GetName()
		}
	}
	return strings.Join(words, ", ")
}

func single(s step.Step) Step { return Step{parts: []step.Step{s}} }

func about(obj client.Object, s step.Step) Step {
	if value := reflect.ValueOf(obj); obj == nil || value.Kind() == reflect.Pointer && value.IsNil() {
		return Invalid(fmt.Errorf("the object to %s is nil", s.Verb))
	}
	s.Given = step.Copy(obj)
	return single(s)
}

// prepare flattens, numbers and checks the steps.
func prepare(setup *engine.Setup, steps ...Step) ([]*step.Step, error) {
	all := Group(steps...)
	if all.err != nil {
		return nil, all.err
	}
	prepared := make([]*step.Step, len(all.parts))
	for i, s := range all.parts {
		s.Index = i
		if err := s.Prepare(setup.Scheme); err != nil {
			return nil, fmt.Errorf("%s: %w", s.Title(), err)
		}
		prepared[i] = &s
	}
	return prepared, setup.Validate(prepared)
}
