package workload

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/sim/internal/step"
)

type object = *unstructured.Unstructured

// A Sort is a family of workloads. It decides how much an operator can be blamed for in them.
type Sort string

// The sorts.
const (
	// Lifecycle makes and deletes the samples as they were given.
	Lifecycle Sort = "lifecycle"
	// Edit changes what the samples say.
	Edit Sort = "edit"
	// Recovery sets what cannot work, and undoes it.
	Recovery Sort = "recovery"
	// Absence lets what the samples need come late, or go for a while.
	Absence Sort = "absence"
	// Surroundings changes objects that the operator only reads.
	Surroundings Sort = "surroundings"
	// Waiting lets time pass with the samples as they were given.
	Waiting Sort = "waiting"
	// Annotation has the user annotate the operator's children.
	Annotation Sort = "annotation"
	// TakenName gives the user an object under the name of a child.
	TakenName Sort = "taken name"
	// Guests gives the user objects in a namespace that the operator made.
	Guests Sort = "guests"
	// Orphaning leaves children without their owner.
	Orphaning Sort = "orphaning"
	// Sibling makes a second sample beside the first, and Namesake one in another namespace.
	Sibling  Sort = "sibling"
	Namesake Sort = "namesake"
)

// A Workload is the user's side of one run.
type Workload struct {
	Sort Sort
	// Doing completes "after ...", as "editing spec.replicas" does.
	Doing string
	// Midway is Doing for the steps before the last two, if that differs.
	Midway string
	Steps  step.List
	// Hurried is set if the point is that the user does not wait for the operator.
	Hurried bool
	// Racing, if set, is the index of the step that is to come in the middle of the work on those before it.
	Racing int
	// Partial holds the indexes of the steps at which the cluster comes to rest with only some of the samples.
	Partial []int
}

// IsPartialAt reports whether some of the samples are missing at a step. Nil stands for the last.
func (w Workload) IsPartialAt(s *step.Step) bool {
	return len(w.Partial) > 0 && slices.Contains(w.Partial, cmp.Or(s, w.Steps[len(w.Steps)-1]).Index)
}

// partialAt takes the indexes of steps, and adds that of the last.
func (w Workload) partialAt(indexes ...int) Workload {
	w.Partial = append(indexes, len(w.Steps)-1)
	return w
}

// DoingAt is Doing for a run that ended at a step, which may be nil.
func (w Workload) DoingAt(last *step.Step) string {
	if w.Midway != "" && last != nil && last.Index < len(w.Steps)-2 {
		return w.Midway
	}
	return w.Doing
}

// andThen says what the last act of a workload adds to those before.
func (w Workload) andThen(doing string) Workload {
	w.Midway, w.Doing = w.Doing, w.Doing+" and "+doing
	return w
}

func (w Workload) hurried() Workload {
	w.Hurried = true
	return w
}

// whileBroken is how long something that cannot work is left so. It outlasts a Deployment's progress deadline,
// and a Job's default retries, by the time that an operator gets to report that.
const whileBroken = 16 * time.Minute

// A script is steps in the making. Its methods leave their receiver as it is.
type script []step.Step

func (s script) then(next step.Step) script { return append(slices.Clip(s), next) }

func (s script) apply(objects ...object) script {
	for _, o := range objects {
		s = s.then(step.Step{Verb: step.Apply, Object: o})
	}
	return s
}

func (s script) edit(from, to object) script {
	return s.patch(from, step.EditBetween(from, to))
}

func (s script) patch(o object, patch string) script {
	return s.then(step.Step{Verb: step.Patch, Object: nameOf(o), Patch: patch})
}

// delete deletes the last object first.
func (s script) delete(objects ...object) script { return s.deleteAs("", objects...) }

func (s script) deleteAs(policy metav1.DeletionPropagation, objects ...object) script {
	var options metav1.DeleteOptions
	if policy != "" {
		options.PropagationPolicy = &policy
	}
	for _, o := range slices.Backward(objects) {
		s = s.then(step.Step{Verb: step.Delete, Object: nameOf(o), Options: options})
	}
	return s
}

func (s script) settle() script { return s.then(step.Step{Verb: step.Settle}) }

func (s script) advance(d time.Duration) script { return s.then(step.Step{Verb: step.Advance, For: d}) }

// as ends the script with a settle.
func (s script) as(sort Sort, doing string) Workload {
	if s[len(s)-1].Verb != step.Settle {
		s = s.settle()
	}
	w := Workload{Sort: sort, Doing: doing, Steps: make(step.List, len(s))}
	for i, next := range s {
		next.Index = i
		w.Steps[i] = &next
	}
	return w
}

func nameOf(o object) object {
	name := &unstructured.Unstructured{}
	name.SetGroupVersionKind(o.GroupVersionKind())
	name.SetNamespace(o.GetNamespace())
	name.SetName(o.GetName())
	return name
}

func title(o object) string { return (&step.Step{Object: o}).Subject() }
