package recording

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

var systemNamespaces = []string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic, "kube-node-lease"}

// An arranger puts every namespace and every owner before what needs it, and turns times into pauses.
type arranger struct {
	pending  []Change
	taken    []bool
	creates  map[Key][]int // indexes into pending
	existing map[Key]bool
	skipped  skipped
	maxGap   time.Duration
	now      time.Time
	pause    time.Duration // for the next change
	arranged []Change
}

func arrange(changes []Change, options Options, skipped skipped) []Change {
	a := arranger{
		pending: changes, taken: make([]bool, len(changes)), creates: map[Key][]int{},
		arranged: make([]Change, 0, len(changes)), existing: options.Existing, skipped: skipped, maxGap: options.MaxGap,
	}
	for i, change := range changes {
		if key := KeyOf(change.Object); change.Verb == Apply {
			a.creates[key] = append(a.creates[key], i)
		}
	}
	for i, change := range changes {
		a.waitUntil(change.at)
		a.take(i)
	}
	return a.arranged
}

func (a *arranger) waitUntil(at time.Time) {
	if !at.After(a.now) {
		return
	}
	if !a.now.IsZero() {
		a.pause += at.Sub(a.now)
	}
	if a.now = at; a.maxGap > 0 {
		a.pause = min(a.pause, a.maxGap)
	}
}

func (a *arranger) take(i int) {
	if a.taken[i] {
		return
	}
	a.taken[i] = true
	change := a.pending[i]
	if change.Verb == Apply {
		a.provideNamespace(change)
	}
	a.provideOwners(change.Object)
	a.add(change)
}

func (a *arranger) add(change Change) {
	key := KeyOf(change.Object)
	change.After, a.pause = a.pause, 0
	if change.IfExists = change.IfExists && !a.existing[key]; change.IfExists {
		a.skipped.add(unmade, key.Kind+" "+key.Name)
	}
	if change.Verb == Apply || change.Verb == Delete {
		a.existing[key] = change.Verb == Apply
	}
	a.arranged = append(a.arranged, change)
}

func (a *arranger) provideNamespace(needs Change) {
	name := needs.Object.GetNamespace()
	if name == "" || slices.Contains(systemNamespaces, name) || a.existing[Key{GroupKind: namespaceKind, Name: name}] {
		return
	}
	namespace := new(unstructured.Unstructured)
	namespace.SetGroupVersionKind(namespaceKind.WithVersion("v1"))
	namespace.SetName(name)
	a.add(Change{Verb: Apply, Object: pack(namespace), Place: needs.Place})
}

// provideOwners drops the references to owners that never come, or the garbage collector would delete the object.
func (a *arranger) provideOwners(object metav1.Object) {
	var kept []metav1.OwnerReference
	for _, owner := range object.GetOwnerReferences() {
		if owner.UID = ""; slices.ContainsFunc(OwnerKeys(object, owner), a.provide) {
			kept = append(kept, owner)
		} else {
			a.skipped.add(noOwner, owner.Kind+" "+owner.Name)
		}
	}
	object.SetOwnerReferences(kept)
}

// provide reports whether an object exists, after moving its first creation forward if need be.
func (a *arranger) provide(key Key) bool {
	if creates := a.creates[key]; !a.existing[key] && len(creates) > 0 {
		a.take(creates[0])
	}
	return a.existing[key]
}
