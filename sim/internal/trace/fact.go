package trace

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/reconsim/reconsim/sim/internal/step"
)

// A Fact is something that happened in a run, and that a check may have an opinion on.
type Fact interface{ isFact() }

// A Panic happened in an operator's code.
type Panic struct {
	// Where says what was running, such as "a handler", and Frame is the operator's own line.
	Where, Frame string
	Value, Stack string
	// Object is what the reconcile was of, if one panicked.
	Object Ref
}

// A Denial is a request that the operator's roles do not allow.
type Denial struct {
	Object Ref
	// Asked names the verb and the resource, and Advice says how to grant them.
	Asked, Advice string
	// Grantor is another account of the manifests that may grant them, if there is one.
	Grantor string
}

// A Mutation is a change that an operator made to an object inside its informer's cache.
type Mutation struct {
	Operator      string
	Object        Ref
	Before, After runtime.Object
}

// A NoOp is an update or a patch that changed nothing.
type NoOp struct {
	// Caller is the controller or the operator, and Shape the verb and the resource.
	Caller, Shape string
	Object        Ref
}

// A Stuck is a reconcile that is no longer waited for.
type Stuck struct {
	Reconcile *Reconcile
	// Frame and Stack say where it waits, if that is known.
	Frame, Stack string
}

// A Loop is work that feeds itself, with no step, fault or timer behind it.
type Loop struct {
	How    Repetition
	Object Ref
	// Call names the request or the reconcile that is repeated.
	Call string
	// Changes are those since the loop's work began, in order.
	Changes []*Change
}

// A Repetition is what a loop does again and again.
type Repetition uint8

// The repetitions.
const (
	Rewrites Repetition = iota
	Reorders
	Replaces
	Creates
	Calls
)

// A Miss is a fault that a step placed, and that never struck.
type Miss struct {
	Step *step.Step
	// Needs is what the fault cannot do without, or "".
	Needs string
}

func (*Change) isFact()  {}
func (*Entry) isFact()   {}
func (Panic) isFact()    {}
func (Denial) isFact()   {}
func (Mutation) isFact() {}
func (NoOp) isFact()     {}
func (Stuck) isFact()    {}
func (Loop) isFact()     {}
func (Miss) isFact()     {}

// An Intrusion is a way in which a fault changes objects, so that the run may
// rightly do what undisturbed ones never do.
type Intrusion uint8

// The intrusions.
const (
	NoIntrusion Intrusion = iota
	// Drift is a change that the operator is expected to undo.
	Drift
	// Mishap is what befalls Pods and nodes in every cluster. It may leave marks.
	Mishap
	// Tampering is a stranger's change, which some operators undo and others leave.
	Tampering
)

// SubjectOf returns the object that a queue's key names. Its kind is not known.
func SubjectOf(key string) Ref {
	if namespace, name, ok := strings.Cut(key, "/"); ok {
		return Ref{Namespace: namespace, Name: name}
	}
	return Ref{Name: key}
}
