package apiserver

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// A Mutator is a mutating webhook that runs in process, before the configured ones. It sees creates
// and updates of the object itself, and none of a subresource.
type Mutator struct {
	Kinds []schema.GroupKind
	// Mutate changes obj, which is a copy in the request's version. old is nil for a create.
	Mutate func(obj, old kinds.Object)
}

// AddMutator has m take part in every write from now on, until remove is called.
func (s *Server) AddMutator(m Mutator) (remove func()) {
	s.editMutators(func(all []*Mutator) []*Mutator { return append(all, &m) })
	return func() {
		s.editMutators(func(all []*Mutator) []*Mutator {
			return slices.DeleteFunc(all, func(other *Mutator) bool { return other == &m })
		})
	}
}

func (s *Server) editMutators(edit func([]*Mutator) []*Mutator) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edited := edit(slices.Clone(s.currentMutators()))
	s.mutators.Store(&edited)
}

func (s *Server) currentMutators() []*Mutator {
	if all := s.mutators.Load(); all != nil {
		return *all
	}
	return nil
}

// runMutators returns obj itself if none of them is for its kind.
func (c *call) runMutators(obj, old kinds.Object) (kinds.Object, error) {
	for _, m := range c.server.currentMutators() {
		if c.subresource != "" || c.by == self || !slices.Contains(m.Kinds, obj.GetObjectKind().GroupVersionKind().GroupKind()) {
			continue
		}
		mutated := codec.DeepCopy(obj)
		m.Mutate(mutated, old)
		var err error
		if obj, err = c.adopt(mutated); err != nil {
			return nil, err
		}
	}
	return obj, nil
}
