package expression

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/lastwrite"
	"github.com/reconsim/reconsim/scenarios/internal/catalog"
)

// An item is one object under its name.
type item struct {
	client.ObjectKey
	*unstructured.Unstructured
}

func byKey(a, b client.ObjectKey) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

// A table holds the objects of one kind, in order of their keys.
type table struct {
	kind  schema.GroupVersionKind
	items []item
	// readers are the subjects whose last evaluation read from the table, by the name and then the namespace
	// that they asked for. Either may be empty.
	readers map[string]map[string]subjects
}

// subjects are values of self. An expression without self has one, the zero key.
type subjects map[client.ObjectKey]bool

// A snapshot holds the kinds that an expression has read. For an invariant it follows a run write by write, and
// knows who read what, so that a write costs in proportion to the evaluations that it can change.
type snapshot struct {
	reader client.Reader
	tables map[schema.GroupKind]*table
	// blind is set once a kind has been read whose writes an invariant is not told of.
	blind bool
}

func newSnapshot(reader client.Reader) *snapshot {
	return &snapshot{reader: reader, tables: map[schema.GroupKind]*table{}}
}

// table is empty for a kind whose CRD a later step applies.
func (s *snapshot) table(ctx context.Context, kind catalog.Kind) (*table, error) {
	if t := s.tables[kind.GroupKind()]; t != nil {
		return t, nil
	}
	list := new(unstructured.UnstructuredList)
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if err := s.reader.List(ctx, list); err != nil && !meta.IsNoMatchError(err) {
		return nil, err
	}
	t := &table{kind: kind.GroupVersionKind, readers: map[string]map[string]subjects{}}
	for i := range list.Items {
		t.items = append(t.items, item{client.ObjectKeyFromObject(&list.Items[i]), &list.Items[i]})
	}
	slices.SortFunc(t.items, func(a, b item) int { return byKey(a.ObjectKey, b.ObjectKey) })
	s.tables[kind.GroupKind()] = t
	s.blind = s.blind || !kind.Custom && (kind.Kind == "Event" || kind.Kind == "Lease")
	return t, nil
}

// update takes in a write, and returns the subjects that had read what it changed.
func (s *snapshot) update(ctx context.Context, written lastwrite.Object) (subjects, error) {
	t := s.tables[schema.GroupKind{Group: written.Group, Kind: written.Kind}]
	if t == nil {
		return subjects{}, nil
	}
	key, object := client.ObjectKey{Namespace: written.Namespace, Name: written.Name}, new(unstructured.Unstructured)
	object.SetGroupVersionKind(t.kind)
	missing := s.reader.Get(ctx, key, object)
	if client.IgnoreNotFound(missing) != nil {
		return nil, missing
	}
	switch i, found := t.search(key); {
	case missing == nil && found:
		t.items[i].Unstructured = object
	case missing == nil:
		t.items = slices.Insert(t.items, i, item{key, object})
	case found:
		t.items = slices.Delete(t.items, i, i+1)
	}
	return t.takeReaders(key), nil
}

func (t *table) search(key client.ObjectKey) (int, bool) {
	return slices.BinarySearchFunc(t.items, key, func(a item, b client.ObjectKey) int { return byKey(a.ObjectKey, b) })
}

// find returns the items that a key picks. An empty field picks all, and a cluster-scoped kind ignores the namespace.
func (t *table) find(key client.ObjectKey) []item {
	items := t.items
	if len(items) > 0 && items[0].Namespace == "" {
		key.Namespace = ""
	} else if key.Namespace == "" && key.Name != "" {
		return slices.DeleteFunc(slices.Clone(items), func(other item) bool { return other.Name != key.Name })
	}
	from, found := t.search(key)
	switch {
	case key.Name != "" && found:
		return items[from : from+1]
	case key.Name != "":
		return nil
	case key.Namespace == "":
		return items
	}
	to, _ := t.search(client.ObjectKey{Namespace: key.Namespace + "\x00"})
	return items[from:to]
}

// read is find on behalf of a subject.
func (t *table) read(key, subject client.ObjectKey) []item {
	if t.readers[key.Name] == nil {
		t.readers[key.Name] = map[string]subjects{}
	}
	if t.readers[key.Name][key.Namespace] == nil {
		t.readers[key.Name][key.Namespace] = subjects{}
	}
	t.readers[key.Name][key.Namespace][subject] = true
	return t.find(key)
}

// takeReaders forgets the readers that it returns, since they read again when they are evaluated.
func (t *table) takeReaders(written client.ObjectKey) subjects {
	all := subjects{}
	for _, byNamespace := range []map[string]subjects{t.readers[written.Name], t.readers[""]} {
		namespaces := []string{"", written.Namespace}
		if written.Namespace == "" {
			namespaces = slices.Collect(maps.Keys(byNamespace))
		}
		for _, namespace := range namespaces {
			maps.Copy(all, byNamespace[namespace])
			delete(byNamespace, namespace)
		}
	}
	return all
}
