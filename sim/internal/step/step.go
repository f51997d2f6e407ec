// Package step describes the user's side of a run as data. It turns a step into
// the request that makes it, and into its entry in a replay file. When a step is
// made is the scheduler's business.
package step

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/plain"
)

// A Verb is a kind of step.
type Verb string

// The verbs.
const (
	Apply   Verb = "apply"
	Patch   Verb = "patch"
	Delete  Verb = "delete"
	Do      Verb = "do"
	Advance Verb = "advance"
	Place   Verb = "fault"
	Settle  Verb = "settle"
	Assert  Verb = "assert"
	Error   Verb = "error"
	Expect  Verb = "expect"
	Restart Verb = "restart"
	Upgrade Verb = "upgrade"
	Inherit Verb = "inherit"
)

// A Step is one action of the user. Which fields are set depends on its verb.
type Step struct {
	Verb Verb
	// Index is the step's place among those of the campaign, from 0.
	Index int
	// Name is that of a Do or an Expect, or of the operator that is restarted or upgraded, or the revision that a run inherits from.
	Name string
	// From is where the step was written, if that is known.
	From string

	// Given is the user's object, and Object what Prepare made of it.
	Given  client.Object
	Object *unstructured.Unstructured

	Patch     string
	Options   metav1.DeleteOptions
	For       time.Duration
	Fault     Fault
	Do        func(context.Context, client.Client) error
	Condition func(context.Context, client.Reader) error
	To        Program

	// withheld keeps what the step writes out of replay files.
	withheld bool
	// fromStruct is set if Given was of a Go type, and unused says what Prepare left out of it.
	fromStruct bool
	unused     string
	identity   string
}

// A Program is what an operator is upgraded to.
type Program interface{ Title() string }

// Acts reports whether the step gives the operators new work.
func (s *Step) Acts() bool { return !s.Settles() && s.Verb != Advance && s.Verb != Place }

// Settles reports whether the step waits for rest and runs the checks.
func (s *Step) Settles() bool {
	return s.Verb == Settle || s.Verb == Assert || s.Verb == Error || s.Verb == Expect
}

// HoldsCode reports whether the step does what only the user's code can tell.
func (s *Step) HoldsCode() bool { return s.Verb == Do || s.Verb == Expect || s.Verb == Upgrade }

// String says what the step does, such as "apply WebApp shop".
func (s *Step) String() string {
	switch {
	case s.Object != nil:
		return fmt.Sprintf("%s %s", s.Verb, s.Subject())
	case s.Verb == Advance:
		return fmt.Sprintf("advance %s", s.For)
	case s.Verb == Place:
		return "fault " + string(s.Fault.Type)
	case s.IsUnnamedAssert():
		return s.Name
	case s.Name != "":
		return fmt.Sprintf("%s %q", s.Verb, s.Name)
	default:
		return string(s.Verb)
	}
}

// IsUnnamedAssert reports whether the step is an expression of a scenario file that has no name of its own.
func (s *Step) IsUnnamedAssert() bool { return s.Verb == Expect && s.Name == string(Assert) }

// Subject names the step's object.
func (s *Step) Subject() string {
	name, namespace := s.Object.GetName(), s.Object.GetNamespace()
	switch {
	case name == "":
		return s.Object.GetKind()
	case namespace != "" && namespace != metav1.NamespaceDefault:
		name = namespace + "/" + name
	}
	return s.Object.GetKind() + " " + name
}

// Title is String with the step's place, for messages.
func (s *Step) Title() string {
	if s.From != "" {
		return fmt.Sprintf("%s: %s", s.From, plain.Line(s.String()))
	}
	return fmt.Sprintf("step %d (%s)", s.Index+1, plain.Line(s.String()))
}
