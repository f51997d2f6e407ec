package fault

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/reconsim/reconsim/sim/internal/state"
)

// A fieldEdit is an operation of a JSON patch.
type fieldEdit struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// editsOf returns an edit for each field that an object's creator has written. The server
// refuses some of them, such as those of a selector.
func editsOf(r *state.Record) (edits []fieldEdit) {
	if len(r.Written) == 0 || r.Written[0].Sent == nil {
		return nil // Of what an earlier release has made, nobody can tell the defaults.
	}
	managed := r.Object.GetManagedFields()
	i := slices.IndexFunc(managed, func(e metav1.ManagedFieldsEntry) bool {
		return e.Manager == r.Manager && e.Subresource == "" && e.FieldsV1 != nil
	})
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(r.Object)
	set := &fieldpath.Set{}
	if i < 0 || err != nil || set.FromJSON(bytes.NewReader(managed[i].FieldsV1.Raw)) != nil {
		return nil
	}
	filled := filledIn(r)
	for field := range set.Leaves().All() {
		for _, l := range leavesOf(follow(field, object)) {
			if !filled[l] {
				edits = append(edits, fieldEdit{"replace", l.pointer, otherValue(l.value, isEncoded(r, l.pointer))})
			}
		}
	}
	return slices.DeleteFunc(edits, func(e fieldEdit) bool {
		return strings.HasPrefix(e.Path, "/metadata/") && !strings.HasPrefix(e.Path, "/metadata/labels/") && !strings.HasPrefix(e.Path, "/metadata/annotations/")
	})
}

// follow returns the JSON pointer and the value of a managed field, or nil. The keys of a list's items are no fields to edit.
func follow(field fieldpath.Path, value any) (pointer string, found any) {
	for i, part := range field {
		items, _ := value.([]any)
		switch fields, _ := value.(state.Fields); {
		case part.FieldName != nil && (i == 0 || !isKey(field[i-1], *part.FieldName)):
			pointer, value = pointer+"/"+pointerEscapes.Replace(*part.FieldName), fields[*part.FieldName]
		case part.Key != nil:
			at := slices.IndexFunc(items, func(item any) bool { return hasKey(item, part) })
			if at < 0 {
				return "", nil
			}
			pointer, value = pointer+"/"+strconv.Itoa(at), items[at]
		default:
			return "", nil
		}
	}
	return pointer, value
}

func isKey(item fieldpath.PathElement, name string) bool {
	if item.Key != nil {
		for _, key := range *item.Key {
			if key.Name == name {
				return true
			}
		}
	}
	return false
}

func hasKey(item any, part fieldpath.PathElement) bool {
	fields, _ := item.(state.Fields)
	for _, key := range *part.Key {
		if fmt.Sprint(fields[key.Name]) != fmt.Sprint(key.Value.Unstructured()) {
			return false
		}
	}
	return true
}

// leavesOf returns a value, or each of those in a list or a map.
func leavesOf(pointer string, value any) (leaves []leaf) {
	switch value := value.(type) {
	case state.Fields:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			leaves = append(leaves, leavesOf(pointer+"/"+pointerEscapes.Replace(key), value[key])...)
		}
	case []any:
		for i, item := range value {
			leaves = append(leaves, leavesOf(pointer+"/"+strconv.Itoa(i), item)...)
		}
	case bool, int64, string:
		leaves = []leaf{{pointer, value}}
	}
	return leaves
}

func otherValue(value any, encoded bool) any {
	switch value := value.(type) {
	case bool:
		return !value
	case int64:
		return value + 1
	default:
		return otherText(fmt.Sprint(value), encoded)
	}
}

// otherText returns another value of the same sort.
func otherText(text string, encoded bool) string {
	if encoded {
		// A Secret's values are blotted out of stories, so this must be no word that those use.
		return base64.StdEncoding.EncodeToString([]byte("a-strangers-value"))
	}
	if quantity, err := resource.ParseQuantity(text); err == nil && !quantity.IsZero() {
		quantity.Add(quantity.DeepCopy())
		return quantity.String()
	}
	return strings.TrimPrefix(text+"-edited", "-")
}
