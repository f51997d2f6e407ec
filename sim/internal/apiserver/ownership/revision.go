package ownership

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// maxUpdaters is the number of entries from which on the library merges the oldest.
const maxUpdaters = 10

// A revision is what one write does to an object's entries.
type revision struct {
	writer  metav1.ManagedFieldsEntry // with no time or fields
	changes change
	// claimed is nil for an update. For an apply it is all that the writer is to own.
	claimed *change
	// force says that the other managers lose the fields that changed. Otherwise that is a conflict.
	force bool
	// dated says that the writer's entry gets the present time.
	dated bool
}

// record gives obj the revised entries of live, or reports false and leaves it alone.
func (r *revision) record(live, obj codec.Object) bool {
	if _, custom := obj.(*unstructured.Unstructured); custom {
		entries, ok := revise(r, rawForm{}, rawEntries(live))
		metadata := rawMetadata(obj)
		if !ok || metadata == nil {
			return false
		}
		if metadata["managedFields"] = entries; entries == nil {
			delete(metadata, "managedFields")
		}
		return true
	}
	r.changes.sort()
	if r.claimed != nil {
		r.claimed.sort()
	}
	entries, ok := revise(r, typedForm{}, live.GetManagedFields())
	if ok {
		obj.SetManagedFields(entries)
	}
	return ok
}

// An entryForm is one way to hold an entry: as a struct, or as decoded JSON. No method changes its argument.
type entryForm[E any] interface {
	// header leaves out the time and the fields.
	header(E) metav1.ManagedFieldsEntry
	// start returns an entry with no time that owns nothing.
	start(header metav1.ManagedFieldsEntry) E
	edit(entry E, c *change, isWriter bool) (edited E, touched bool)
	ownsNothing(E) bool
	date(E) E
	compare(a, b E) int
}

func revise[E any](r *revision, form entryForm[E], before []E) (after []E, ok bool) {
	own := form.start(r.writer)
	active := r.claimed != nil || r.dated
	after = make([]E, 0, len(before)+1)
	headers := make([]metav1.ManagedFieldsEntry, 0, maxUpdaters)
	for _, entry := range before {
		header := form.header(entry)
		// A write to a scale can leave one manager two entries, of which the library keeps one.
		if header.APIVersion != r.writer.APIVersion || len(before) >= maxUpdaters || slices.Contains(headers, header) {
			return nil, false
		}
		headers = append(headers, header)
		if active && header == r.writer {
			own = entry
			continue
		}
		entry, touched := form.edit(entry, &r.changes, false)
		if touched && !r.force {
			return nil, false
		}
		after = append(after, entry)
	}
	if active {
		if own, ok = reviseOwn(r, form, own); !ok {
			return nil, false
		}
		after = append(after, own)
	}
	if after = slices.DeleteFunc(after, form.ownsNothing); len(after) == 0 {
		return nil, true
	}
	slices.SortFunc(after, form.compare)
	return after, true
}

func reviseOwn[E any](r *revision, form entryForm[E], own E) (_ E, ok bool) {
	gained := &r.changes
	if r.claimed != nil {
		// A field that the writer owned and claims no more would have to be pruned from the object.
		if dropped, _ := form.edit(own, r.claimed, false); !form.ownsNothing(dropped) {
			return own, false
		}
		gained = r.claimed
	}
	if own, _ = form.edit(own, gained, true); r.dated {
		own = form.date(own)
	}
	return own, true
}

type typedForm struct{}

func (typedForm) header(e metav1.ManagedFieldsEntry) metav1.ManagedFieldsEntry {
	e.Time, e.FieldsV1 = nil, nil
	return e
}

func (typedForm) start(header metav1.ManagedFieldsEntry) metav1.ManagedFieldsEntry { return header }

func (typedForm) edit(e metav1.ManagedFieldsEntry, c *change, isWriter bool) (_ metav1.ManagedFieldsEntry, touched bool) {
	var before []byte
	if e.FieldsV1 != nil {
		before = e.FieldsV1.Raw
	}
	if !isWriter && !mayTouch(before, c) {
		return e, false
	}
	const roomToGrow = 256
	after := editText(make([]byte, 0, len(before)+roomToGrow), string(before), c, isWriter)
	if bytes.Equal(before, after) {
		return e, false
	}
	e.FieldsV1 = &metav1.FieldsV1{Raw: after}
	return e, true
}

// mayTouch rules out most entries at a glance, by the names of the top-level fields that changed.
func mayTouch(fields []byte, c *change) bool {
	return slices.ContainsFunc(c.below, func(top change) bool { return bytes.Contains(fields, []byte(top.key)) })
}

func (typedForm) ownsNothing(e metav1.ManagedFieldsEntry) bool {
	return e.FieldsV1 == nil || len(e.FieldsV1.Raw) == 0
}

func (typedForm) date(e metav1.ManagedFieldsEntry) metav1.ManagedFieldsEntry {
	e.Time = &metav1.Time{Time: time.Now().UTC().Truncate(time.Second)}
	return e
}

func (typedForm) compare(a, b metav1.ManagedFieldsEntry) int { return compareEntries(a, b) }

type rawForm struct{}

func (rawForm) header(e any) metav1.ManagedFieldsEntry {
	return metav1.ManagedFieldsEntry{
		Manager: text(e, "manager"), Operation: metav1.ManagedFieldsOperationType(text(e, "operation")),
		APIVersion: text(e, "apiVersion"), FieldsType: text(e, "fieldsType"), Subresource: text(e, "subresource"),
	}
}

func (rawForm) start(header metav1.ManagedFieldsEntry) any {
	entry := map[string]any{"manager": header.Manager, "operation": string(header.Operation), "apiVersion": header.APIVersion, "fieldsType": header.FieldsType}
	if header.Subresource != "" {
		entry["subresource"] = header.Subresource
	}
	return entry
}

func (rawForm) edit(e any, c *change, isWriter bool) (_ any, touched bool) {
	fields, touched := editMap(asObject(asObject(e)["fieldsV1"]), c, isWriter)
	if !touched {
		return e, false
	}
	return with(e, "fieldsV1", fields), true
}

func (rawForm) ownsNothing(e any) bool { return len(asObject(asObject(e)["fieldsV1"])) == 0 }

func (rawForm) date(e any) any { return with(e, "time", time.Now().UTC().Format(time.RFC3339)) }

// compare is compareEntries. Times in UTC sort as their texts do.
func (rawForm) compare(a, b any) int {
	for _, name := range [...]string{"operation", "time", "manager", "apiVersion", "subresource"} {
		if order := cmp.Compare(text(a, name), text(b, name)); order != 0 {
			return order
		}
	}
	return 0
}

func with(object any, name string, value any) map[string]any {
	changed := maps.Clone(asObject(object))
	changed[name] = value
	return changed
}

func text(object any, name string) string {
	s, _ := asObject(object)[name].(string)
	return s
}
