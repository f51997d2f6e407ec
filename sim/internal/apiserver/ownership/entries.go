package ownership

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// bystanderFields names an annotation that no object has.
const bystanderFields = `{"f:metadata":{"f:annotations":{"f:reconsim/bystander":{}}}}`

// AddBystander records in obj an update, made now, by a writer who owns none of anyone's fields.
func AddBystander(obj codec.Object, writer string) {
	entries := slices.DeleteFunc(slices.Clone(obj.GetManagedFields()), func(e metav1.ManagedFieldsEntry) bool {
		return e.FieldsV1 != nil && string(e.FieldsV1.Raw) == bystanderFields
	})
	entries = append(entries, metav1.ManagedFieldsEntry{
		Manager: writer, Operation: metav1.ManagedFieldsOperationUpdate, Time: &metav1.Time{Time: time.Now().Truncate(time.Second)},
		APIVersion: obj.GetObjectKind().GroupVersionKind().GroupVersion().String(),
		FieldsType: "FieldsV1", FieldsV1: &metav1.FieldsV1{Raw: []byte(bystanderFields)},
	})
	slices.SortFunc(entries, compareEntries)
	obj.SetManagedFields(entries)
}

// compareEntries is the order in which the library writes entries.
func compareEntries(a, b metav1.ManagedFieldsEntry) int {
	return cmp.Or(cmp.Compare(a.Operation, b.Operation), cmp.Compare(seconds(a.Time), seconds(b.Time)),
		cmp.Compare(a.Manager, b.Manager), cmp.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.Subresource, b.Subresource))
}

func seconds(t *metav1.Time) int64 {
	if t == nil {
		return 0
	}
	return t.Unix()
}

// SameButForTimes says whether two objects have the same managedFields, apart from their times.
func SameButForTimes(a, b codec.Object) bool {
	if _, custom := a.(*unstructured.Unstructured); custom {
		return slices.EqualFunc(rawEntries(a), rawEntries(b), sameRawEntry)
	}
	return slices.EqualFunc(a.GetManagedFields(), b.GetManagedFields(), sameEntry)
}

func sameEntry(a, b metav1.ManagedFieldsEntry) bool {
	fieldsA, fieldsB := a.FieldsV1, b.FieldsV1
	a.Time, a.FieldsV1, b.Time, b.FieldsV1 = nil, nil, nil, nil
	return a == b && (fieldsA == fieldsB || fieldsA != nil && fieldsB != nil && sameFields(fieldsA.Raw, fieldsB.Raw))
}

// sameFields ignores the order of keys, which depends on whether the entry has passed through a map.
func sameFields(a, b []byte) bool {
	if equal := bytes.Equal(a, b); equal || len(a) != len(b) {
		return equal
	}
	var setA, setB fieldpath.Set
	return setA.FromJSON(bytes.NewReader(a)) == nil && setB.FromJSON(bytes.NewReader(b)) == nil && setA.Equals(&setB)
}

func sameRawEntry(a, b any) bool {
	entryA, _ := a.(map[string]any)
	entryB, _ := b.(map[string]any)
	for name, value := range entryA {
		if name != "time" && !codec.EqualJSON(value, entryB[name]) {
			return false
		}
	}
	return untimedLength(entryA) == untimedLength(entryB)
}

// untimedLength leaves out the time, which an apply that changed no value does not give its entry.
func untimedLength(entry map[string]any) int {
	if _, timed := entry["time"]; timed {
		return len(entry) - 1
	}
	return len(entry)
}

// Headers returns an object's entries, a custom object's without their times and fields.
func Headers(obj codec.Object) []metav1.ManagedFieldsEntry {
	entries := rawEntries(obj)
	if entries == nil {
		return obj.GetManagedFields()
	}
	headers := make([]metav1.ManagedFieldsEntry, len(entries))
	for i, entry := range entries {
		headers[i] = rawForm{}.header(entry)
	}
	return headers
}

// CopyEntries gives obj the managedFields of source, without copying or converting them.
func CopyEntries(obj, source codec.Object) {
	if entries := rawEntries(source); entries != nil {
		rawMetadata(obj)["managedFields"] = entries
	} else {
		obj.SetManagedFields(source.GetManagedFields())
	}
}

// rawMetadata returns a custom object's metadata as it is stored, and nil for a typed object.
func rawMetadata(obj codec.Object) map[string]any {
	u, ok := obj.(*unstructured.Unstructured)
	if !ok {
		return nil
	}
	metadata, _ := u.Object["metadata"].(map[string]any)
	return metadata
}

func rawEntries(obj codec.Object) []any {
	entries, _ := rawMetadata(obj)["managedFields"].([]any)
	return entries
}
