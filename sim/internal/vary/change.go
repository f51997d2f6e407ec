package vary

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/internal/crdschema"
)

// A Way is what a change does to its field.
type Way string

// The ways.
const (
	Add    Way = "add"
	Edit   Way = "edit"
	Remove Way = "remove"
	// Break sets a value that cannot work.
	Break Way = "break"
)

// The tags of the images that a Break sets. Their Pods are meant never to get ready, or to exit with an error.
const (
	NeverReady  = "never-ready"
	AlwaysFails = "always-fails"
)

// A Change is one edit of an object. Its objects share their parts, and must not be written to.
type Change struct {
	// Field is a path with no subscripts, such as "spec.ports.name".
	Field string
	Way   Way
	// From is the sample, with the field's parents switched on.
	From, To *unstructured.Unstructured
	// Value is the field's new one.
	Value any
	// Needs are the objects that From or To refers to, and that were not given.
	Needs []*unstructured.Unstructured
	// Guessed is set if neither the schema nor the sample says that the values make sense.
	Guessed bool
	// CreateOnly is set if the schema allows To, but not the edit that leads there.
	CreateOnly bool
	// Nested is set if From is not the sample.
	Nested bool
	// Defaulted is set if the schema gives the field a default.
	Defaulted bool
	// Crowd is set if the change adds many entries or items at once.
	Crowd bool
	// Copy is set if the change only points a reference at a copy of its object, which is the last of the Needs.
	Copy bool
	// Twin is set if the change adds an item that is nearly the same as another.
	Twin bool
	// Round counts the earlier changes of the same field.
	Round int
}

// Changes returns the changes of a sample, and all the fields that it tried to
// change. Every field comes once before any comes twice. The definition is nil
// for a built-in kind, and others are the objects that the sample may refer to.
func Changes(definition *crdschema.Definition, sample *unstructured.Unstructured, others []*unstructured.Unstructured) (changes []Change, fields []string) {
	w := &walker{definition: definition, sample: sample, others: others, rounds: map[string]int{}}
	root := place{schema: unknown}
	if definition != nil {
		root.schema, w.flaw = definition.Root, definition.Check(sample.Object, nil)
	}
	for _, name := range root.names(sample.Object) {
		if p := root.property(name); !slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, name) {
			p.required = p.required || name == "spec" && definition == nil
			w.visit(start{object: sample.Object}, p)
		}
	}
	slices.SortStableFunc(w.changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(min(a.Round, 1), min(b.Round, 1)), cmp.Compare(rank(a), rank(b)))
	})
	return w.changes, slices.Sorted(maps.Keys(w.rounds))
}

// rank puts first what is nearest to the sample.
func rank(c Change) int {
	switch {
	case c.Nested:
		return 2
	case c.Way == Add:
		return 1
	default:
		return 0
	}
}

// Metadata returns the changes of a sample's labels and annotations. Among them
// it gives a value of the user's to each of the label keys.
func Metadata(sample *unstructured.Unstructured, keys []string) []Change {
	w := &walker{sample: sample, rounds: map[string]int{}}
	from, metadata := start{object: sample.Object}, place{schema: unknown}.property("metadata")
	for _, name := range []string{"labels", "annotations"} {
		p := metadata.property(name)
		set := func(way Way, key string, value any) {
			entry := p.property(key)
			entry.field = p.field
			w.try(from, entry, way, value)
		}
		set(Add, userKey, "alpha")
		present, _ := p.in(sample.Object).(tree)
		for _, key := range slices.Sorted(maps.Keys(present))[:min(len(present), mostEntries)] {
			text, _ := present[key].(string)
			set(Edit, key, bump(text, 1))
			set(Remove, key, nil)
		}
		for _, key := range keys {
			if name == "labels" && present[key] == nil {
				set(Add, key, "alpha")
			}
		}
		w.crowdMap(from, p, present)
	}
	return w.changes
}

// A start is the object from which changes are made.
type start struct {
	object                             tree
	needs                              []*unstructured.Unstructured
	guessed, nested, crowd, copy, twin bool
}

// A walker goes through the places of one sample.
type walker struct {
	definition *crdschema.Definition
	sample     *unstructured.Unstructured
	others     []*unstructured.Unstructured
	// flaw is what the schema holds against the sample itself, until a webhook has completed it.
	flaw    error
	changes []Change
	// rounds counts the changes of each field that has been visited.
	rounds map[string]int
}

// try lists the change that puts a value at a place, if that is a change and the schema allows it.
func (w *walker) try(from start, p place, way Way, value any) (to start, ok bool) {
	w.rounds[p.field] += 0
	to = from
	to.object, to.nested = p.with(from.object, value), true
	if w.same(from.object, to.object) || !w.allows(to.object, nil) {
		return to, false
	}
	w.changes = append(w.changes, Change{
		Field: p.field, Way: way, Value: value, Round: w.rounds[p.field],
		From: &unstructured.Unstructured{Object: from.object}, To: &unstructured.Unstructured{Object: to.object},
		Needs: from.needs, Guessed: from.guessed, Nested: from.nested, Crowd: from.crowd, Copy: from.copy, Twin: from.twin,
		Defaulted: p.schema.Default.Object != nil, CreateOnly: !w.allows(to.object, from.object),
	})
	w.rounds[p.field]++
	return to, true
}

// first tries values until one is listed.
func (w *walker) first(from start, p place, way Way, values []any) (start, bool) {
	for _, value := range values {
		if to, ok := w.try(from, p, way, value); ok {
			return to, true
		}
	}
	return from, false
}

func (w *walker) allows(object, old tree) bool {
	if w.definition == nil {
		return true
	}
	err := w.definition.Check(object, old)
	return err == nil || w.flaw != nil && err.Error() == w.flaw.Error()
}

// same reports whether the server would store two objects alike.
func (w *walker) same(a, b tree) bool {
	if w.definition == nil {
		return reflect.DeepEqual(a, b)
	}
	return reflect.DeepEqual(crdschema.Defaulted(w.definition.Root, a), crdschema.Defaulted(w.definition.Root, b))
}
