package recording

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/internal/input"
)

// sighted follows a watch or a list, where the difference from an object's last state is all that tells of a write.
func (l *ledger) sighted(place input.Place, seen sighting) error {
	l.place, l.now = place, l.clock.observe(seen, l.changes)
	l.enter(lastManager(seen.object), func() { l.considerSighting(seen) })
	return l.checkSize()
}

func (l *ledger) considerSighting(seen sighting) {
	switch key := KeyOf(seen.object); {
	case seen.event == watch.Bookmark:
	case seen.event == watch.Error:
		message, _, _ := unstructured.NestedString(seen.object.Object, "message")
		l.skip(watchError, message)
	case !l.selects(key):
		l.skip(filtered, "")
	case isChatter(key.Group, key.Kind):
		l.skip(chatter, "")
	default:
		l.follow(seen)
	}
}

func (l *ledger) follow(seen sighting) {
	object, key := seen.object, KeyOf(seen.object)
	e := l.objects[key]
	switch {
	case !e.is(object) && seen.event != watch.Deleted && l.deletedOwners[object.GetUID()]:
		l.skip(outdated, "")
		return
	case !e.is(object):
		e = l.discover(object)
	case e.foreign:
		l.skip(e.why, "")
	case !e.gone && seen.event != watch.Deleted:
		l.compare(e, object)
	}
	if !e.gone && !e.foreign && (seen.event == watch.Deleted || object.GetDeletionTimestamp() != nil) {
		l.vanish(e, object)
	}
	if seen.event == watch.Deleted && (e.deleted || e.foreign) {
		delete(l.objects, key)
	}
}

// discover takes in an object that nobody saw being created. What controllers did to its spec
// cannot be undone, so only their marks are removed.
func (l *ledger) discover(object *unstructured.Unstructured) *entry {
	if why, who, foreign := l.writers.maker(object); foreign {
		l.skip(why, who)
		l.objects[KeyOf(object)] = &entry{uid: object.GetUID(), foreign: true, why: why}
		return l.objects[KeyOf(object)]
	}
	l.writers.ownership(object).marks().strip(object.Object)
	return l.create(object)
}

func (l *ledger) compare(e *entry, object *unstructured.Unstructured) {
	owned := l.writers.ownership(object)
	whole := snapshotOf(object)
	if whole.olderThan(e.state) {
		l.skip(outdated, "")
		return
	}
	before, after := e.state.object(), object.DeepCopy()
	owned.strip(before.Object)
	owned.strip(after.Object)
	l.edit(before, after, object)
	e.state = snapshot{encode(after.Object), whole.version}
	e.latest = e.state
}

// vanish replays a deletion, unless it is the garbage collector's.
func (l *ledger) vanish(e *entry, object *unstructured.Unstructured) {
	owners := object.GetOwnerReferences()
	if len(owners) > 0 && !slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool { return !l.deletedOwners[owner.UID] }) {
		l.skip(byCluster, "")
		e.gone = true
	} else {
		l.delete(object, propagationOf(object))
	}
	if uid := object.GetUID(); uid != "" && propagationOf(object) != metav1.DeletePropagationOrphan {
		l.deletedOwners[uid] = true
	}
}

func propagationOf(terminating *unstructured.Unstructured) metav1.DeletionPropagation {
	switch finalizers := terminating.GetFinalizers(); {
	case slices.Contains(finalizers, metav1.FinalizerDeleteDependents):
		return metav1.DeletePropagationForeground
	case slices.Contains(finalizers, metav1.FinalizerOrphanDependents):
		return metav1.DeletePropagationOrphan
	}
	return metav1.DeletePropagationBackground
}
