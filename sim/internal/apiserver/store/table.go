package store

import (
	"iter"
	"slices"
	"sort"

	"github.com/google/btree"
)

const treeDegree = 8

// An Event is one change. Old is nil for a creation, and New for a removal.
type Event[V any] struct {
	Key      Key
	Version  uint64
	Old, New *V

	weight int
}

type item[V any] struct {
	key   Key
	value *V
}

// A Table holds the current values and the recent events of one resource.
type Table[V any] struct {
	items   *btree.BTreeG[item[V]]
	history []Event[V]
	oldest  uint64
	limit   int
	weight  int // of the history
}

// NewTable returns an empty table whose history starts after the given version.
// It remembers events of at least the limit's weight, and all of them if limit is 0.
func NewTable[V any](version uint64, limit int) *Table[V] {
	less := func(a, b item[V]) bool { return a.key.Less(b.key) }
	return &Table[V]{items: btree.NewWithFreeListG(treeDegree, less, btree.NewFreeListG[item[V]](0)), oldest: version, limit: limit}
}

// Get returns the current value, or nil.
func (t *Table[V]) Get(key Key) *V {
	found, _ := t.items.Get(item[V]{key: key})
	return found.value
}

// Len returns the number of current values.
func (t *Table[V]) Len() int { return t.items.Len() }

// Set stores a value, or removes the key if value is nil. Versions must rise from call to call.
// The weight is the event's share of the limit.
func (t *Table[V]) Set(key Key, value *V, version uint64, weight int) {
	old := set(t.items, key, value)
	t.history = append(t.history, Event[V]{Key: key, Version: version, Old: old, New: value, weight: weight})
	if t.weight += weight; t.limit > 0 && t.weight >= 2*t.limit {
		t.forget()
	}
}

func (t *Table[V]) forget() {
	kept := t.history
	for t.weight-kept[0].weight >= t.limit {
		t.weight, t.oldest, kept = t.weight-kept[0].weight, kept[0].Version, kept[1:]
	}
	t.history = slices.Clone(kept)
}

func set[V any](items *btree.BTreeG[item[V]], key Key, value *V) (old *V) {
	var replaced item[V]
	if value == nil {
		replaced, _ = items.Delete(item[V]{key: key})
	} else {
		replaced, _ = items.ReplaceOrInsert(item[V]{key, value})
	}
	return replaced.value
}

// Oldest returns the lowest version that can still be read or watched from.
func (t *Table[V]) Oldest() uint64 { return t.oldest }

// Since returns the remembered events after a version. Later writes leave the result as it is.
func (t *Table[V]) Since(version uint64) []Event[V] {
	n := len(t.history)
	if n == 0 || t.history[n-1].Version <= version {
		return nil
	}
	return t.history[sort.Search(n, func(i int) bool { return t.history[i].Version > version }):]
}

// A Range selects the values of one namespace, or of all for "", whose keys come after After.
type Range struct {
	Namespace string
	After     Key
}

// At yields a range in key order, as it was at a version that is not below Oldest.
// The table must not be written to meanwhile.
func (t *Table[V]) At(version uint64, r Range) iter.Seq[*V] {
	from := Key{Namespace: r.Namespace}
	if r.After != (Key{}) && (r.Namespace == "" || from.Less(r.After)) {
		from = r.After
	}
	return func(yield func(*V) bool) {
		visit := func(i item[V]) bool {
			if r.Namespace != "" && i.key.Namespace != r.Namespace {
				return false
			}
			return i.key == r.After || yield(i.value)
		}
		if from == (Key{}) {
			t.rewound(version).Ascend(visit)
		} else {
			t.rewound(version).AscendGreaterOrEqual(item[V]{key: from}, visit)
		}
	}
}

// rewound undoes the events after a version on a copy-on-write clone.
func (t *Table[V]) rewound(version uint64) *btree.BTreeG[item[V]] {
	later := t.Since(version)
	if len(later) == 0 {
		return t.items
	}
	past := t.items.Clone()
	for _, event := range slices.Backward(later) {
		set(past, event.Key, event.Old)
	}
	return past
}
