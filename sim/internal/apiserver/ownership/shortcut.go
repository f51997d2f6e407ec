package ownership

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// maxUpdaters is the number of entries from which on the library merges the oldest.
const maxUpdaters = 10

// A plan is what the shortcut needs to know of one version of a kind.
type plan struct {
	empty  codec.Object
	shape  *shape  // nil if the schema does not know the kind
	layout *layout // nil for a custom kind
}

func newPlan(typ *codec.Type, schema Schema) *plan {
	p := &plan{empty: typ.Empty()}
	example, err := schema().ObjectToTyped(p.empty)
	if err != nil {
		return p
	}
	r := resolver{schema: example.Schema(), named: map[string]*shape{}}
	if p.shape = r.resolve(example.TypeRef()); !typ.Custom() {
		p.layout = layouts{}.of(reflect.TypeOf(p.empty), p.shape)
	}
	return p
}

// shortcut does what the library's Update would, or reports false and leaves obj alone.
func (m *Manager) shortcut(live, obj codec.Object, writer string) bool {
	p, creating := m.plan(), live == nil
	if creating {
		live = p.empty
	}
	if p.shape == nil || m.subresource == "" && setsEntries(obj, live) {
		return false
	}
	if !creating && !hasEntries(live) {
		// An object that is not tracked stays so until it is first applied to.
		obj.SetManagedFields(nil)
		return live.GetUID() != ""
	}
	update := metav1.ManagedFieldsEntry{
		Manager: cmp.Or(writer, "unknown"), Operation: metav1.ManagedFieldsOperationUpdate,
		APIVersion: m.apiVersion, FieldsType: "FieldsV1", Subresource: m.subresource,
	}
	changes, sure := p.compare(m.mask, live, obj)
	if p.layout == nil {
		return sure && updateCustom(live, obj, &changes, update)
	}
	return sure && updateTyped(live, obj, &changes, update)
}

func (p *plan) compare(m mask, live, obj codec.Object) (changes change, sure bool) {
	var c comparison
	if p.layout != nil {
		changes = c.typed(p.layout, m, reflect.ValueOf(live), reflect.ValueOf(obj))
		return changes, !c.doubtful
	}
	changes = c.json(p.shape, m, slot{live.(*unstructured.Unstructured).Object, true}, slot{obj.(*unstructured.Unstructured).Object, true})
	for i := range changes.below {
		if changes.below[i].key == "f:metadata" {
			changes.below[i].fate = untouched
		}
	}
	return changes, !c.doubtful
}

func hasEntries(obj codec.Object) bool {
	if _, custom := obj.(*unstructured.Unstructured); custom {
		return len(rawEntries(obj)) > 0
	}
	return len(obj.GetManagedFields()) > 0
}

// setsEntries says whether the client sent managedFields other than those that it read.
func setsEntries(obj, live codec.Object) bool {
	if _, custom := obj.(*unstructured.Unstructured); custom {
		sent := rawEntries(obj)
		return sent != nil && !codec.EqualJSON(sent, rawEntries(live)) || sent != nil && len(sent) == 0
	}
	sent := obj.GetManagedFields()
	return sent != nil && (len(sent) == 0 || !slices.EqualFunc(sent, live.GetManagedFields(), func(a, b metav1.ManagedFieldsEntry) bool {
		return sameEntry(a, b) && seconds(a.Time) == seconds(b.Time)
	}))
}

func sameWriter(a, b *metav1.ManagedFieldsEntry) bool {
	return a.Manager == b.Manager && a.Operation == b.Operation && a.Subresource == b.Subresource
}

func updateTyped(live, obj codec.Object, changes *change, update metav1.ManagedFieldsEntry) bool {
	before, writes := live.GetManagedFields(), changes.writes()
	if len(before) >= maxUpdaters || slices.ContainsFunc(before, func(e metav1.ManagedFieldsEntry) bool { return e.APIVersion != update.APIVersion || e.FieldsV1 == nil }) {
		return false
	}
	if changes.empty() {
		obj.SetManagedFields(before)
		return true
	}
	entries := make([]metav1.ManagedFieldsEntry, 0, len(before)+1)
	for _, e := range before {
		if writes && sameWriter(&e, &update) {
			update.FieldsV1 = e.FieldsV1
		} else if e.FieldsV1 = editFields(e.FieldsV1, changes, false); e.FieldsV1 != nil {
			entries = append(entries, e)
		}
	}
	if writes {
		update.FieldsV1, update.Time = editFields(update.FieldsV1, changes, true), &metav1.Time{Time: time.Now().UTC().Truncate(time.Second)}
		entries = append(entries, update)
	}
	slices.SortFunc(entries, compareEntries)
	if len(entries) == 0 {
		entries = nil
	}
	obj.SetManagedFields(entries)
	return true
}

// editFields returns nil if nothing is left, and before itself if nothing changes.
func editFields(before *metav1.FieldsV1, changes *change, isWriter bool) *metav1.FieldsV1 {
	var text string
	if before != nil {
		text = string(before.Raw)
	}
	var room [2048]byte
	switch after := editText(room[:0], text, changes, isWriter); {
	case len(after) == 0:
		return nil
	case string(after) == text:
		return before
	default:
		return &metav1.FieldsV1{Raw: slices.Clone(after)}
	}
}

func updateCustom(live, obj codec.Object, changes *change, update metav1.ManagedFieldsEntry) bool {
	before, writes, metadata := rawEntries(live), changes.writes(), rawMetadata(obj)
	if metadata == nil || len(before) >= maxUpdaters || slices.ContainsFunc(before, func(e any) bool { return asObject(e)["apiVersion"] != update.APIVersion }) {
		return false
	}
	var entries []any
	var previous map[string]any
	for _, item := range before {
		entry := asObject(item)
		fields := asObject(entry["fieldsV1"])
		if header := headerOf(entry); writes && sameWriter(&header, &update) {
			previous = fields
		} else if fields, touched := editMap(fields, changes, false); !touched {
			entries = append(entries, entry)
		} else if fields != nil {
			entry = maps.Clone(entry)
			entry["fieldsV1"], entries = fields, append(entries, entry)
		}
	}
	if writes {
		fields, _ := editMap(previous, changes, true)
		entries = append(entries, rawEntry(update, fields))
	}
	slices.SortFunc(entries, compareRawEntries)
	if metadata["managedFields"] = entries; entries == nil {
		delete(metadata, "managedFields")
	}
	return true
}

// headerOf returns a custom object's entry without its time and fields.
func headerOf(entry map[string]any) metav1.ManagedFieldsEntry {
	return metav1.ManagedFieldsEntry{
		Manager: text(entry, "manager"), Operation: metav1.ManagedFieldsOperationType(text(entry, "operation")),
		APIVersion: text(entry, "apiVersion"), Subresource: text(entry, "subresource"),
	}
}

func rawEntry(header metav1.ManagedFieldsEntry, fields map[string]any) map[string]any {
	entry := map[string]any{
		"manager": header.Manager, "operation": string(header.Operation), "apiVersion": header.APIVersion,
		"time": time.Now().UTC().Format(time.RFC3339), "fieldsType": "FieldsV1", "fieldsV1": fields,
	}
	if header.Subresource != "" {
		entry["subresource"] = header.Subresource
	}
	return entry
}

// compareRawEntries is compareEntries. Times in UTC sort as their texts do.
func compareRawEntries(a, b any) int {
	for _, name := range [...]string{"operation", "time", "manager", "apiVersion", "subresource"} {
		if order := cmp.Compare(text(asObject(a), name), text(asObject(b), name)); order != 0 {
			return order
		}
	}
	return 0
}

func text(object map[string]any, name string) string {
	s, _ := object[name].(string)
	return s
}
