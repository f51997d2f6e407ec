package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/internal/reference"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Interference asks about an object that, beside another of its kind, does not get what
// it gets alone. An operator may ration or gather things, so this is always a question.
const Interference Name = "interference"

// mostLeftOut is how many objects of a run are left out, one at a time.
const mostLeftOut = 4

var interference = &Check{Name: Interference, OptIn: true, Judge: func(o *Outcome, lab Lab) (failures []*Failure) {
	if o = faultless(o, lab); !o.Passed() {
		return nil
	}
	for _, r := range o.Interim() {
		if interfering(o, r, 2, lab) != nil {
			if cut := lab.Recall(o.Plan.UpTo(r.Step)); cut.Passed() {
				failures = appendOne(failures, interfering(cut, *cut.End, freshInstalls, lab))
			}
		}
	}
	return appendOne(failures, interfering(o, *o.End, freshInstalls, lab))
}}

func interfering(o *Outcome, r Rest, installs int, lab Lab) *Failure {
	intent, _ := intentAt(o, r)
	rivals := slices.DeleteFunc(slices.Clone(intent), func(a *unstructured.Unstructured) bool {
		return !isCustom(a) || !slices.ContainsFunc(intent, func(b *unstructured.Unstructured) bool { return areRivals(a, b) })
	})
	for _, rival := range slices.Backward(rivals[max(0, len(rivals)-mostLeftOut):]) {
		others := slices.DeleteFunc(slices.Clone(intent), func(other *unstructured.Unstructured) bool { return other == rival })
		differences := unlikeFresh(o, r.State, others, installs, lab, func(d state.Difference) bool {
			added := d.Was == nil || isWhole(d) && d.Is != nil && d.Is.(int) > d.Was.(int)
			return !added && !isAnybodys(r.State, d) && !lab.Rules().Cover(Interference, d.Object, d.Path) && !isOfAnotherKind(r.State, intent, d.Object, rival.GetKind())
		})
		if len(differences) == 0 {
			continue
		}
		name := (&step.Step{Object: rival}).Subject()
		if slices.ContainsFunc(others, func(other *unstructured.Unstructured) bool {
			return other.GetName() == rival.GetName() && other.GetKind() == rival.GetKind()
		}) {
			name = fmt.Sprintf("%s %s/%s", rival.GetKind(), cmp.Or(rival.GetNamespace(), metav1.NamespaceDefault), rival.GetName())
		}
		f, d := mostTellingOf(Interference, o, "without "+name, differences)
		if f.Message = fmt.Sprintf("%s is missing, though it is there without %s", d.Object, name); d.Path != "" {
			f.Message = fmt.Sprintf("%s of %s is %s, but %s without %s", d.Path, d.Object, d.Show(d.Is), d.Show(d.Was), name)
		}
		return f
	}
	if len(rivals) == 0 {
		return nil
	}
	return selectsOthers(o, r.State)
}

// isAnybodys reports whether a difference is in an object that neither its name nor an owner ties to one of the user's.
func isAnybodys(now state.Snapshot, d state.Difference) bool {
	return slices.ContainsFunc(now, func(o state.Object) bool { return o.Ref == d.Object && o.Generated && o.Owner.Kind == "" })
}

// areRivals reports whether two objects may want the same children: they are of one kind, or share a name by chance.
func areRivals(a, b *unstructured.Unstructured) bool {
	isNamesake := isCustom(b) && a.GetName() == b.GetName() && a.GetNamespace() == b.GetNamespace() &&
		!reference.Mentions(a.Object, b.GetName()) && !reference.Mentions(b.Object, a.GetName())
	return a != b && (a.GetKind() == b.GetKind() || isNamesake)
}

func isCustom(o *unstructured.Unstructured) bool { return isCustomGroup(o.GroupVersionKind().Group) }

func isCustomGroup(group string) bool {
	return strings.Contains(group, ".") && !slices.Contains([]string{"networking.k8s.io", "rbac.authorization.k8s.io", "storage.k8s.io"}, group)
}

// isOfAnotherKind reports whether an object is, or belongs to, one of the user's that is
// not of the given kind. Such an object may well depend on how many there are.
func isOfAnotherKind(now state.Snapshot, intent step.Intent, object trace.Ref, kind string) bool {
	object = rootOf(now, object)
	return object.Kind != kind && slices.ContainsFunc(intent, func(o *unstructured.Unstructured) bool {
		return o.GetKind() == object.Kind && o.GetName() == object.Name
	})
}
