package builtin

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// An entry is the latest version of an object. The object is shared and must not be changed.
type entry struct {
	key
	obj   kinds.Object
	terms []term
}

// A cache holds every object of the cluster, indexed so that no change costs a scan of its kind.
type cache struct {
	entries map[key]*entry
	byUID   map[types.UID]*entry
	index   map[term]map[*entry]struct{}
}

func newCache() *cache {
	return &cache{entries: map[key]*entry{}, byUID: map[types.UID]*entry{}, index: map[term]map[*entry]struct{}{}}
}

// apply finds the object by its UID, since an edit of a CRD gives its objects a new Resource.
func (c *cache) apply(change *apiserver.Change) {
	e := c.byUID[change.New.GetUID()]
	if e != nil && change.Type != watch.Deleted && e.resource == change.Resource && sameTerms(e.obj, change.New) {
		e.obj = change.New
		return
	}
	if e != nil {
		c.remove(e)
	}
	if change.Type != watch.Deleted {
		c.add(&entry{key: changedKey(change), obj: change.New})
	}
}

func (c *cache) add(e *entry) {
	c.entries[e.key], c.byUID[e.obj.GetUID()] = e, e
	e.terms = c.termsOf(e)
	for _, t := range e.terms {
		bucket := c.index[t]
		if bucket == nil {
			bucket = map[*entry]struct{}{}
			c.index[t] = bucket
		}
		bucket[e] = struct{}{}
	}
}

func (c *cache) remove(e *entry) {
	delete(c.entries, e.key)
	delete(c.byUID, e.obj.GetUID())
	for _, t := range e.terms {
		if delete(c.index[t], e); len(c.index[t]) == 0 {
			delete(c.index, t)
		}
	}
}

func (c *cache) count(t term) int { return len(c.index[t]) }

// find returns the entries under a term, sorted by key.
func (c *cache) find(t term) []*entry {
	return sortEntries(c.collect(nil, t, nil))
}

// collect appends the entries under a term that keep accepts, in no order. A nil keep accepts all.
func (c *cache) collect(found []*entry, t term, keep func(*entry) bool) []*entry {
	for e := range c.index[t] {
		if keep == nil || keep(e) {
			found = append(found, e)
		}
	}
	return found
}

// any says whether match accepts an entry under a term.
func (c *cache) any(t term, match func(*entry) bool) bool {
	for e := range c.index[t] {
		if match(e) {
			return true
		}
	}
	return false
}

func sortEntries(entries []*entry) []*entry {
	slices.SortFunc(entries, func(a, b *entry) int { return a.compare(b.key) })
	return entries
}

// get returns the object that a key names, if it exists.
func get[T kinds.Object](c *cache, k key) (obj T, ok bool) {
	if e := c.entries[k]; e != nil {
		obj, ok = e.obj.(T)
	}
	return obj, ok
}

// list returns the objects of type T under a term, sorted by name.
func list[T kinds.Object](c *cache, t term) []T {
	return objectsOf[T](sortEntries(c.collect(nil, t, func(e *entry) bool {
		_, ok := e.obj.(T)
		return ok
	})))
}

func objectsOf[T kinds.Object](entries []*entry) []T {
	objects := make([]T, len(entries))
	for i, e := range entries {
		objects[i] = e.obj.(T)
	}
	return objects
}
