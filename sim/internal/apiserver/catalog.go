package apiserver

import (
	"cmp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver/crd"
	"github.com/reconsim/reconsim/sim/internal/apiserver/discovery"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// A catalog is all that a server serves. It is immutable: a change to a CRD makes a new one.
type catalog struct {
	custom    []*family // sorted by name
	resources []*Resource
	endpoints map[schema.GroupVersionResource]*endpoint // the served ones
	families  map[schema.GroupResource]*family
	byKind    map[schema.GroupKind]*family
	index     func() *discovery.Index
}

// builtinEndpoints are in the order of discovery.
var builtinEndpoints = sync.OnceValue(func() []*endpoint {
	all := append(slices.Clip(kinds.All()), crd.Kind)
	families := map[*kinds.Kind]*family{}
	for _, k := range all {
		if k.View == nil {
			families[k] = builtinFamily(k)
		}
	}
	endpoints := make([]*endpoint, len(all))
	for i, k := range all {
		if k.View == nil {
			endpoints[i] = families[k].storage
		} else {
			endpoints[i] = families[k.View.Storage].addBuiltin(withStorageRules(k))
		}
	}
	return endpoints
})

func newCatalog(custom []*family) *catalog {
	slices.SortFunc(custom, func(a, b *family) int {
		return cmp.Or(cmp.Compare(a.name.Group, b.name.Group), cmp.Compare(a.name.Resource, b.name.Resource))
	})
	all := slices.Clip(builtinEndpoints())
	for _, f := range custom {
		all = append(all, f.versions...)
	}
	c := &catalog{
		custom: custom, endpoints: make(map[schema.GroupVersionResource]*endpoint, len(all)),
		families: make(map[schema.GroupResource]*family, len(all)), byKind: make(map[schema.GroupKind]*family, len(all)),
		index: sync.OnceValue(func() *discovery.Index { return newIndex(all) }),
	}
	for _, e := range all {
		c.add(e)
	}
	return c
}

func (c *catalog) add(e *endpoint) {
	f := e.family
	if e.served() {
		c.endpoints[e.kind.GVR()] = e
	}
	if !f.stored() {
		return
	}
	c.byKind[e.kind.GVK.GroupKind()] = f
	if e == f.storage {
		c.families[f.name] = f
		c.resources = append(c.resources, f.resource)
	}
}

// after returns the catalog that follows from a change to a CRD.
func (c *catalog) after(change *Change) *catalog {
	changed := change.New.(*crd.CRD)
	before := c.families[crd.GroupResource(changed)]
	var now *crd.Definition
	if change.Type != watch.Deleted && crd.Established(changed) {
		now = crd.Define(changed)
	}
	if before == nil && now == nil || before != nil && (before.definition == now || before.definition == nil) {
		return c
	}
	custom := slices.DeleteFunc(slices.Clone(c.custom), func(f *family) bool { return f == before })
	if now != nil {
		f := customFamily(now)
		if before != nil && *before.resource == *f.resource {
			f.resource = before.resource
		}
		custom = append(custom, f)
	}
	return newCatalog(custom)
}

// Resources returns every kind of stored object, in a fixed order. The caller must not change the result.
func (s *Server) Resources() []*Resource {
	return s.catalog.Load().resources
}

// ResourceFor returns the resource that a kind's objects are stored as.
func (s *Server) ResourceFor(kind schema.GroupKind) (*Resource, bool) {
	if f := s.catalog.Load().byKind[kind]; f != nil {
		return f.resource, true
	}
	return nil, false
}

// KindFor returns the kind that a served resource's objects have, under that very version.
func (s *Server) KindFor(resource schema.GroupVersionResource) (schema.GroupVersionKind, bool) {
	if e := s.catalog.Load().endpoints[resource]; e != nil {
		return e.kind.GVK, true
	}
	return schema.GroupVersionKind{}, false
}
