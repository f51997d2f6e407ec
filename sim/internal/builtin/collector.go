package builtin

import (
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// collector is the garbage collector. It deletes objects whose owners are gone, and carries out
// foreground and orphaning deletions.
type collector struct {
	*Actor
	// removed are the owners that went while they had dependents. It outlasts their kind's CRD.
	removed map[types.UID]schema.GroupKind
	// waited are the objects that are or were in foreground deletion. The real collector cannot tell the two apart.
	waited map[types.UID]bool
}

func newCollector(a *Actor) controller {
	return &collector{a, map[types.UID]schema.GroupKind{}, map[types.UID]bool{}}
}

func (c *collector) observe(change *apiserver.Change) {
	obj := change.New
	if isEvent(change.Resource) {
		return
	}
	if change.Type != watch.Added {
		c.enqueueWaitingOwners(change.Old)
	}
	switch {
	case change.Type == watch.Deleted:
		c.forget(changedKey(change))
		delete(c.waited, obj.GetUID())
		if c.cache.count(ownedBy(obj.GetUID())) > 0 {
			c.removed[obj.GetUID()] = change.Resource.GVK.GroupKind()
			c.enqueueDependents(obj)
		}
	case awaitsDependents(obj):
		if change.Type == watch.Added || !awaitsDependents(change.Old) {
			c.waited[obj.GetUID()] = true
			c.enqueueDependents(obj)
		}
		c.enqueue(changedKey(change))
	case orphansDependents(obj), !isTerminating(obj) && len(c.lostOwners(obj)) > 0:
		c.enqueue(changedKey(change))
	}
	if change.Type != watch.Deleted && change.Version > 0 && change.Resource.GVK.Kind == "CustomResourceDefinition" {
		c.enqueueNewlyResolved()
	}
}

func isEvent(resource *apiserver.Resource) bool {
	return !resource.Custom && resource.GVK.Kind == "Event"
}

func awaitsDependents(obj kinds.Object) bool {
	return isTerminating(obj) && hasFinalizer(obj, metav1.FinalizerDeleteDependents)
}

func orphansDependents(obj kinds.Object) bool {
	return isTerminating(obj) && hasFinalizer(obj, metav1.FinalizerOrphanDependents)
}

func (c *collector) dependents(obj kinds.Object) []*entry {
	return slices.DeleteFunc(c.cache.find(ownedBy(obj.GetUID())), func(e *entry) bool { return isEvent(e.resource) })
}

func (c *collector) enqueueDependents(obj kinds.Object) {
	for _, e := range c.dependents(obj) {
		c.enqueue(e.key)
	}
}

func (c *collector) enqueueWaitingOwners(dependent kinds.Object) {
	for _, reference := range dependent.GetOwnerReferences() {
		if e := c.cache.byUID[reference.UID]; e != nil && awaitsDependents(e.obj) && !c.isBlocked(e.obj) {
			c.enqueue(e.key)
		}
	}
}

// enqueueNewlyResolved finds the objects whose missing owner was of a kind or version that nothing served.
func (c *collector) enqueueNewlyResolved() {
	var found []*entry
	for _, e := range c.cache.entries {
		if !isEvent(e.resource) && len(c.lostOwners(e.obj)) > 0 {
			found = append(found, e)
		}
	}
	for _, e := range sortEntries(found) {
		c.enqueue(e.key)
	}
}

func (c *collector) sync(k key) error {
	e := c.cache.entries[k]
	switch {
	case e == nil:
		return nil
	case orphansDependents(e.obj):
		return c.orphanDependents(e)
	case awaitsDependents(e.obj) && !c.isBlocked(e.obj):
		_, err := removeFinalizer(c.Actor, e.resource, e.obj, metav1.FinalizerDeleteDependents)
		return err
	case isTerminating(e.obj):
		return nil
	}
	return c.collect(e)
}

func (c *collector) orphanDependents(e *entry) error {
	var errs error
	obj := e.obj
	for _, dependent := range c.dependents(obj) {
		stored, err := update(c.Actor, dependent.resource, dependent.obj, func(d kinds.Object) { removeOwners(d, obj.GetUID()) })
		if errs = errors.Join(errs, err); dependent == e {
			obj = stored
		}
	}
	if errs == nil {
		_, errs = removeFinalizer(c.Actor, e.resource, obj, metav1.FinalizerOrphanDependents)
	}
	return errs
}

func (c *collector) isBlocked(obj kinds.Object) bool {
	return c.cache.any(ownedBy(obj.GetUID()), func(e *entry) bool {
		return !isEvent(e.resource) && slices.ContainsFunc(e.obj.GetOwnerReferences(), func(r metav1.OwnerReference) bool {
			return r.UID == obj.GetUID() && blocks(r)
		})
	})
}

// collect deletes an object that has lost all its owners. One that keeps some only forgets the others.
func (c *collector) collect(e *entry) error {
	lost := c.lostOwners(e.obj)
	switch {
	case len(lost) == 0:
		return nil
	case len(lost) < len(e.obj.GetOwnerReferences()):
		_, err := update(c.Actor, e.resource, e.obj, func(obj kinds.Object) { removeOwners(obj, lost...) })
		return err
	}
	// The real collector's workers look at all the dependents of an owner at once, before any of those is deleted.
	for _, d := range c.dependents(e.obj) {
		if owners := len(d.obj.GetOwnerReferences()); owners > 1 && !isTerminating(d.obj) && len(c.lostOwners(d.obj)) < owners {
			if err := c.collect(d); err != nil {
				return err
			}
		}
	}
	if c.isAwaited(e.obj) && len(c.dependents(e.obj)) > 0 {
		if c.mayCloseCycle(e.obj) {
			// The real collector's deletion now conflicts with its own write, so the owners move first.
			_, err := update(c.Actor, e.resource, e.obj, unblockOwners)
			return err
		}
		return c.delete(e.resource, e.obj, propagation(metav1.DeletePropagationForeground))
	}
	return c.delete(e.resource, e.obj, propagation(policyByFinalizer(e.obj)))
}

func (c *collector) isAwaited(obj kinds.Object) bool {
	return slices.ContainsFunc(obj.GetOwnerReferences(), func(r metav1.OwnerReference) bool {
		e := c.cache.byUID[r.UID]
		return e != nil && awaitsDependents(e.obj)
	})
}

// mayCloseCycle says whether an object blocks an owner and has a dependent that waits, perhaps for that owner.
func (c *collector) mayCloseCycle(obj kinds.Object) bool {
	return slices.ContainsFunc(obj.GetOwnerReferences(), blocks) &&
		c.cache.any(ownedBy(obj.GetUID()), func(d *entry) bool { return c.waited[d.obj.GetUID()] })
}

func blocks(reference metav1.OwnerReference) bool {
	return ptr.Deref(reference.BlockOwnerDeletion, false)
}

func unblockOwners(obj kinds.Object) {
	references := obj.GetOwnerReferences()
	for i, reference := range references {
		if blocks(reference) {
			references[i].BlockOwnerDeletion = ptr.To(false)
		}
	}
	obj.SetOwnerReferences(references)
}

func policyByFinalizer(obj kinds.Object) metav1.DeletionPropagation {
	switch {
	case hasFinalizer(obj, metav1.FinalizerOrphanDependents):
		return metav1.DeletePropagationOrphan
	case hasFinalizer(obj, metav1.FinalizerDeleteDependents):
		return metav1.DeletePropagationForeground
	}
	return metav1.DeletePropagationBackground
}

// lostOwners returns the owners of obj that are gone or that wait for it to go. It returns none if
// a reference cannot be resolved, since the real collector then leaves the object alone: one to a
// kind or version that is not served, or from a cluster-scoped object to a namespaced one.
func (c *collector) lostOwners(obj kinds.Object) []types.UID {
	var lost []types.UID
	for _, reference := range obj.GetOwnerReferences() {
		resource, served := c.resolve(reference.APIVersion, reference.Kind)
		switch {
		case served && resource.Namespaced && obj.GetNamespace() == "", !served && !c.wentWithItsKind(reference):
			return nil
		case !served || !c.holds(resource, obj.GetNamespace(), reference):
			lost = append(lost, reference.UID)
		}
	}
	return lost
}

// wentWithItsKind says whether a reference names an owner that was removed along with its CRD.
func (c *collector) wentWithItsKind(reference metav1.OwnerReference) bool {
	kind := schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind).GroupKind()
	_, defined := c.set.server.ResourceFor(kind)
	return !defined && c.removed[reference.UID] == kind
}

// holds says whether a reference from a namespace names an owner that keeps its dependents.
func (c *collector) holds(resource *apiserver.Resource, namespace string, reference metav1.OwnerReference) bool {
	e := c.cache.byUID[reference.UID]
	return e != nil && e.resource.GVK.GroupKind() == resource.GVK.GroupKind() && e.name == reference.Name &&
		(e.namespace == namespace || e.namespace == "") && !awaitsDependents(e.obj)
}
