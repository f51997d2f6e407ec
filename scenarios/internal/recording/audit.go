package recording

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/scenarios/internal/catalog"
)

// A write is an audited request that changed an object of a served kind.
type write struct {
	*auditEvent
	kind   catalog.Kind
	target *unstructured.Unstructured
	by     writer
}

func (l *ledger) writeOf(e *auditEvent) (w write, served bool) {
	kind, served := l.options.Catalog.ByResource(e.ObjectRef.APIGroup, e.ObjectRef.Resource)
	return write{e, kind, e.target(kind), e.writer()}, served
}

// audited follows an audit log, where every write names its writer.
func (l *ledger) audited(place input.Place, e *auditEvent) error {
	if !e.isWrite() {
		l.passed()
		return nil
	}
	received, err := e.receivedAt()
	if err != nil {
		return err
	}
	l.place, l.now = place, received
	w, served := l.writeOf(e)
	l.enter(cmp.Or(w.by.part, w.by.String()), func() { l.consider(w, served) })
	return l.checkSize()
}

// consider replays a write, or says why not.
func (l *ledger) consider(w write, served bool) {
	ref := w.ObjectRef
	why, left := l.leftOut(w)
	if !left {
		l.order.observe(w.completedAt())
	}
	switch {
	case isChatter(ref.APIGroup, ref.Resource):
		l.skip(chatter, "")
	case !w.succeeded():
		l.skip(refused, "")
	case !l.selects(KeyOf(w.target)):
		l.skip(filtered, "")
	case left:
		l.skip(why, w.by.String())
		l.overhear(w)
	case !served:
		l.skip(noCRD, schema.GroupResource{Group: ref.APIGroup, Resource: ref.Resource}.String())
	default:
		l.replay(w)
	}
}

// overhear notes what a controller did to a user's object, so that the user's next write is not blamed for it.
func (l *ledger) overhear(w write) {
	e := l.followed(w.target)
	switch {
	case e == nil || e.gone:
	case w.Verb == "delete":
		*e = entry{uid: e.uid, gone: true}
	case w.ObjectRef.Subresource == "scale":
		e.latest = w.scaledSnapshot(e.latest)
	case w.ObjectRef.Subresource == "":
		if object := w.result(e); object != nil && e.is(object) && !snapshotOf(object).olderThan(e.latest) {
			e.latest = snapshotOf(object)
		}
	}
}

func (l *ledger) replay(w write) {
	switch subresource := w.ObjectRef.Subresource; {
	case w.Verb == "deletecollection":
		l.deleteCollection(w)
	case w.Verb == "delete" || subresource == "eviction":
		l.delete(w.target, w.propagation())
	case subresource != "" && subresource != "scale":
		l.skip(statusOnly, "")
	case len(w.RequestObject) == 0 && len(w.ResponseObject) == 0:
		l.skip(noBody, w.kind.Resource)
	case subresource == "scale":
		l.scale(w)
	default:
		l.store(w)
	}
}

func (l *ledger) store(w write) {
	object := w.result(l.followed(w.target))
	if object == nil {
		l.skip(noState, w.kind.Resource)
		return
	}
	switch e := l.followed(object); {
	case w.creates() && object.GetUID() == "":
		l.create(object)
	case e.is(object) && !e.gone:
		l.revise(e, snapshotOf(object))
	case w.creates():
		l.create(object)
	case e.is(object) || object.GetDeletionTimestamp() != nil: // it is on its way out
	default:
		l.intrude(w, object)
	}
}

// revise replays a write to an object that is followed. Events are logged as their
// requests end, which is not always the order in which they were stored.
func (l *ledger) revise(e *entry, written snapshot) {
	switch {
	case written.olderThan(e.state):
		return
	case written.olderThan(e.latest):
		l.edit(e.state.object(), written.object(), written.object())
	default:
		l.edit(e.latest.object(), written.object(), written.object())
		e.latest = written
	}
	e.state = written
}

// intrude replays a write to an object that the log never saw a user create.
func (l *ledger) intrude(w write, object *unstructured.Unstructured) {
	why, _, foreign := l.writers.maker(object)
	switch {
	case !foreign:
		l.discover(object)
	case why == byCluster || object.GetGenerateName() != "":
		l.skip(noTarget, w.kind.Resource)
	default:
		whole := portable(object)
		whole.SetOwnerReferences(nil)
		patch := whole.Object
		if request := (&unstructured.Unstructured{Object: decodeMap(w.RequestObject)}); w.Verb == "patch" && request.Object != nil {
			patch = withWholeLists(portable(request).Object, whole.Object)
		}
		l.emit(Change{Verb: Patch, Object: pack(w.target), Patch: patch, IfExists: true})
	}
}

func (l *ledger) scale(w write) {
	e := l.followed(w.target)
	scaled := w.scaled(w.target)
	switch {
	case scaled == nil:
		l.skip(noState, w.kind.Resource)
	case e == nil || !e.gone:
		l.emit(Change{Verb: Patch, Object: pack(w.target), Patch: difference(w.target.Object, scaled.Object), IfExists: e == nil})
		if e != nil {
			e.state, e.latest = w.scaledSnapshot(e.state), w.scaledSnapshot(e.latest)
		}
	}
}

// scaled returns a copy of an object with the replicas that the write asked for, or nil if it does not say.
func (w write) scaled(object *unstructured.Unstructured) *unstructured.Unstructured {
	scale := decodeMap(w.ResponseObject)
	if scale == nil {
		scale = decodeMap(w.RequestObject)
	}
	replicas, _, _ := unstructured.NestedInt64(scale, "spec", "replicas") // a Scale omits 0
	object = object.DeepCopy()
	if scale == nil || len(w.kind.Replicas) == 0 || unstructured.SetNestedField(object.Object, replicas, w.kind.Replicas...) != nil {
		return nil
	}
	return object
}

func (w write) scaledSnapshot(s snapshot) snapshot {
	if s.data == nil {
		return s
	}
	if scaled := w.scaled(s.object()); scaled != nil {
		s.data = encode(scaled.Object)
	}
	return s
}

func (w write) propagation() metav1.DeletionPropagation {
	options := decodeMap(w.RequestObject)
	if options["orphanDependents"] == true {
		return metav1.DeletePropagationOrphan
	}
	policy, _ := options["propagationPolicy"].(string)
	return metav1.DeletionPropagation(cmp.Or(policy, w.query().Get("propagationPolicy")))
}

func (l *ledger) deleteCollection(w write) {
	byLabel, labelErr := labels.Parse(w.query().Get("labelSelector"))
	byField, fieldErr := fields.ParseSelector(w.query().Get("fieldSelector"))
	if labelErr != nil || fieldErr != nil {
		l.skip(refused, "")
		return
	}
	collection := KeyOf(w.target)
	matches := map[string]*unstructured.Unstructured{}
	for key, e := range l.objects {
		if key.GroupKind == collection.GroupKind && key.Namespace == collection.Namespace && e.latest.data != nil &&
			byLabel.Matches(labels.Set(e.latest.object().GetLabels())) &&
			byField.Matches(fields.Set{"metadata.name": key.Name, "metadata.namespace": key.Namespace}) {
			matches[key.Name] = e.latest.object()
		}
	}
	for _, name := range slices.Sorted(maps.Keys(matches)) {
		l.delete(matches[name], w.propagation())
	}
}
