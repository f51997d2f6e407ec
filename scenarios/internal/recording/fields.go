package recording

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// A fieldSet is the tree of a managed fields entry. "f:name" keys a field, "k:{...}" a list's item by its keys,
// and "." the parent itself.
type fieldSet map[string]fieldSet

// fieldsOf returns no fields for an entry that it cannot read.
func fieldsOf(entry metav1.ManagedFieldsEntry) fieldSet {
	var set fieldSet
	if raw, err := json.Marshal(entry.FieldsV1); err != nil || json.Unmarshal(raw, &set) != nil {
		return nil
	}
	return set
}

// mainEntries are those that were not written through a subresource.
func mainEntries(object *unstructured.Unstructured) []metav1.ManagedFieldsEntry {
	return slices.DeleteFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource != "" })
}

// lastManager returns the field manager that wrote last, or "".
func lastManager(object *unstructured.Unstructured) string {
	var last metav1.ManagedFieldsEntry
	for _, entry := range object.GetManagedFields() {
		if !entry.Time.Before(last.Time) {
			last = entry
		}
	}
	return last.Manager
}

func (s fieldSet) has(path ...string) bool {
	for _, name := range path {
		s = s["f:"+name]
	}
	return s != nil
}

// isSubstantial reports whether a manager wrote more than the marks that a controller leaves on a user's object.
func (s fieldSet) isSubstantial() bool {
	for key := range s {
		if key != "f:metadata" && key != "f:status" {
			return true
		}
	}
	return s.has("metadata", "ownerReferences")
}

func (s fieldSet) add(other fieldSet) {
	for key, below := range other {
		if s[key] == nil {
			s[key] = fieldSet{}
		}
		s[key].add(below)
	}
}

// ownership splits an object's fields between the writers that are left out and the users.
type ownership struct{ theirs, ours fieldSet }

func (ws writers) ownership(object *unstructured.Unstructured) ownership {
	o := ownership{fieldSet{}, fieldSet{}}
	unrepeated := ws.options.lacksMakerOf(object)
	for _, entry := range object.GetManagedFields() {
		why, left := ws.leftOut(entry.Manager)
		if why == byCluster && (unrepeated || entry.Subresource == "scale") { // only an autoscaler of the cluster's writes a scale
			left = false
		}
		if left {
			o.theirs.add(fieldsOf(entry))
		} else {
			o.ours.add(fieldsOf(entry))
		}
	}
	return o
}

func (o ownership) below(key string) ownership {
	return ownership{o.theirs[key], o.ours[key]}
}

// marks narrows the ownership to an object's metadata, and to the volume that was chosen for a claim.
func (o ownership) marks() ownership {
	theirs := fieldSet{"f:metadata": o.theirs["f:metadata"]}
	if o.theirs.has("spec", "volumeName") {
		theirs["f:spec"] = fieldSet{"f:volumeName": {}}
	}
	return ownership{theirs, o.ours}
}

// strip removes the fields that only they own.
func (o ownership) strip(fields map[string]any) {
	for key := range o.theirs {
		name, isField := strings.CutPrefix(key, "f:")
		if value, present := fields[name]; isField && present {
			if fields[name] = o.below(key).stripValue(value); fields[name] == nil {
				delete(fields, name)
			}
		}
	}
}

// stripValue returns nil if nothing of a value is left.
func (o ownership) stripValue(value any) any {
	if o.theirs != nil && len(o.theirs) == 0 && o.ours == nil {
		return nil
	}
	switch value := value.(type) {
	case map[string]any:
		if o.strip(value); len(value) == 0 && o.ours == nil {
			return nil
		}
	case []any:
		if value = slices.DeleteFunc(value, o.stripItem); len(value) == 0 && o.ours == nil {
			return nil
		}
		return value
	}
	return value
}

// stripItem strips one item of a list, and reports whether the whole item is theirs.
func (o ownership) stripItem(item any) bool {
	fields, _ := item.(map[string]any)
	for key := range o.theirs {
		if isKeyOf(key, fields) {
			if o.ours[key] == nil {
				return true
			}
			o.below(key).strip(fields)
		}
	}
	return false
}

func isKeyOf(key string, item map[string]any) bool {
	var wanted map[string]any
	if encoded, isItem := strings.CutPrefix(key, "k:"); !isItem || utiljson.Unmarshal([]byte(encoded), &wanted) != nil {
		return false
	}
	for name, value := range wanted {
		if fmt.Sprint(item[name]) != fmt.Sprint(value) {
			return false
		}
	}
	return true
}
