package builtin

import (
	"errors"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// An owner is an object that controls others.
type owner struct {
	resource *apiserver.Resource
	obj      kinds.Object
}

func (o owner) key() key { return keyOf(o.resource, o.obj) }

func (o owner) reference() metav1.OwnerReference {
	return *metav1.NewControllerRef(o.obj, o.resource.GVK)
}

// claim returns the objects of a resource that o controls, sorted by name. First it adopts the
// orphans that o selects, and releases what o no longer selects. A nil fits adds no further test.
func claim[T kinds.Object](a *Actor, o owner, resource *apiserver.Resource, fits func(T) bool) ([]T, error) {
	return claimAmong(a, o, resource, objectsOf[T](a.claimable(o, resource)), fits)
}

func claimAmong[T kinds.Object](a *Actor, o owner, resource *apiserver.Resource, claimable []T, fits func(T) bool) ([]T, error) {
	wanted := func(obj T) bool { return selects(o.obj, obj) && (fits == nil || fits(obj)) }
	var claimed []T
	var errs error
	for _, obj := range claimable {
		var err error
		orphan := metav1.GetControllerOfNoCopy(obj) == nil
		switch want := wanted(obj); {
		case want && !orphan:
			claimed = append(claimed, obj)
		case isTerminating(o.obj):
		case want && !isTerminating(obj):
			obj, err = update(a, resource, obj, func(obj T) { setOwner(obj, o.reference()) })
			claimed = append(claimed, obj)
		case !orphan:
			_, err = update(a, resource, obj, func(obj T) { removeOwners(obj, o.obj.GetUID()) })
		}
		errs = errors.Join(errs, err)
	}
	return claimed, errs
}

// claimable returns what o controls, and the orphans that it may select.
func (a *Actor) claimable(o owner, resource *apiserver.Resource) []*entry {
	found := a.cache.collect(nil, ownedBy(o.obj.GetUID()), func(e *entry) bool {
		return e.resource == resource && e.namespace == o.obj.GetNamespace() && metav1.IsControlledBy(e.obj, o.obj)
	})
	return sortEntries(a.cache.collect(found, a.cache.candidates(resource, o.obj), func(e *entry) bool {
		return metav1.GetControllerOfNoCopy(e.obj) == nil
	}))
}

func setOwner(obj kinds.Object, reference metav1.OwnerReference) {
	removeOwners(obj, reference.UID)
	obj.SetOwnerReferences(append(obj.GetOwnerReferences(), reference))
}

func removeOwners(obj kinds.Object, uids ...types.UID) {
	kept := slices.DeleteFunc(obj.GetOwnerReferences(), func(r metav1.OwnerReference) bool { return slices.Contains(uids, r.UID) })
	if len(kept) == 0 {
		kept = nil
	}
	obj.SetOwnerReferences(kept)
}

// controllerOf returns the object of a resource that controls obj, if it exists.
func (c *cache) controllerOf(obj kinds.Object, resource *apiserver.Resource) *entry {
	if reference := metav1.GetControllerOfNoCopy(obj); reference != nil {
		if e := c.byUID[reference.UID]; e != nil && e.resource == resource && e.namespace == obj.GetNamespace() {
			return e
		}
	}
	return nil
}

// concernedOwners returns the objects of a resource that controlled, control or might adopt what changed.
func (c *cache) concernedOwners(change *apiserver.Change, resource *apiserver.Resource) []*entry {
	var owners []*entry
	if mayBeAdopted(change) {
		owners = c.selecting(resource, change.New)
	}
	for _, obj := range []kinds.Object{change.Old, change.New} {
		if obj == nil {
			continue
		}
		if e := c.controllerOf(obj, resource); e != nil && !slices.Contains(owners, e) {
			owners = append(owners, e)
		}
	}
	return owners
}

func mayBeAdopted(change *apiserver.Change) bool {
	if change.Type == watch.Deleted || metav1.GetControllerOfNoCopy(change.New) != nil {
		return false
	}
	return change.Type == watch.Added || metav1.GetControllerOfNoCopy(change.Old) != nil ||
		!maps.Equal(change.Old.GetLabels(), change.New.GetLabels())
}

func (a *Actor) enqueueOwners(change *apiserver.Change, resource *apiserver.Resource) {
	for _, e := range a.cache.concernedOwners(change, resource) {
		a.enqueueAmong(e.key, a.cache.count(ownedBy(e.obj.GetUID())))
	}
}

// isLeftOver says whether an object has lost its controller and is about to be collected. Waiting
// for its name, rather than counting a collision, keeps names independent of the order of moves.
func (a *Actor) isLeftOver(k key) bool {
	e := a.cache.entries[k]
	if e == nil || isTerminating(e.obj) || slices.Contains(a.set.config.Disabled, garbageCollector) {
		return false
	}
	references := e.obj.GetOwnerReferences()
	return len(references) == 1 && a.cache.byUID[references[0].UID] == nil
}
