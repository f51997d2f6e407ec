package host

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Mutation is a cached object that somebody changed in place.
type Mutation struct {
	Key           string
	Before, After runtime.Object
}

// A guard keeps a copy of each object in a cache, as it came from the server.
type guard struct {
	mu     sync.Mutex
	copies map[string]Mutation
	found  *Mutation
}

// admit copies an object, and has a last look at the version that it replaces.
func (g *guard) admit(obj any) {
	cached, ok := obj.(runtime.Object)
	if !ok {
		return
	}
	key := keyOf(obj)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.copies == nil {
		g.copies = map[string]Mutation{}
	}
	if old, ok := g.copies[key]; ok && old.After != cached {
		g.compare(old)
	}
	g.copies[key] = Mutation{Key: key, Before: cached.DeepCopyObject(), After: cached}
}

// inspect returns a mutation once.
func (g *guard) inspect() *Mutation {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(g.copies)) {
		g.compare(g.copies[key])
	}
	found := g.found
	g.found = nil
	return found
}

// compare goes by the serialized bytes: reading a Quantity fills a cache in it.
func (g *guard) compare(m Mutation) {
	if g.found == nil && !same(m.Before, m.After) && !bytes.Equal(serialize(m.Before), serialize(m.After)) {
		g.found = &m
	}
}

// serialize leaves out the kind, which encoders and clients set as they please.
func serialize(obj runtime.Object) []byte {
	obj = obj.DeepCopyObject()
	obj.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
	data, err := json.Marshal(obj)
	if err != nil {
		return []byte(err.Error())
	}
	return data
}
