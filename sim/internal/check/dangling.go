package check

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/reconsim/reconsim/internal/reference"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// editNamesNothing reports whether an edit has left a name in the user's objects that the operator looks for in vain.
// It then cannot follow that edit, and may keep what it had. Only its reads show which strings are such names.
func editNamesNothing(o *Outcome, lab Lab) bool {
	intent, _ := intentAt(o, *o.End)
	created := o.Created
	if fresh := freshLike(o, *o.End, lab); fresh != nil {
		created = slices.Concat(created, fresh.Created) // The operator looks for its own children too.
	}
	dangles := func(name string) bool {
		return len(validation.IsDNS1123Subdomain(name)) == 0 &&
			slices.ContainsFunc(intent, func(own *unstructured.Unstructured) bool { return reference.Mentions(own.Object, name) }) &&
			!slices.ContainsFunc(o.Plan.Steps, func(s *step.Step) bool { return s.Verb == step.Apply && reference.Mentions(s.Object.Object, name) }) &&
			!slices.ContainsFunc(created, func(made trace.Ref) bool { return made.Name == name })
	}
	if !slices.ContainsFunc(o.Plan.Steps, func(s *step.Step) bool { return slices.ContainsFunc(strings.Split(s.Patch, `"`), dangles) }) {
		return false
	}
	verbose := o.Plan
	verbose.Record.Verbose = true
	return slices.ContainsFunc(lab.Run(verbose).Trace, func(e *trace.Entry) bool {
		return e.FindsNothing() && dangles(e.Object.Name)
	})
}
