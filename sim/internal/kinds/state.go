package kinds

import (
	"fmt"
	"hash/fnv"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Store is how admission reads the cluster. State calls it from Admit and Approve only.
type Store interface {
	Get(resource schema.GroupResource, namespace, name string) (Object, bool)
	// List returns the objects sorted by name. The namespace is "" for cluster-scoped resources.
	List(resource schema.GroupResource, namespace string) []Object
}

// State is one cluster's share of this package: its admission plugins and its allocators.
// It is safe for concurrent use, and its methods ignore objects of custom kinds.
type State struct {
	// NoServiceAccounts turns the ServiceAccount plugin off, as envtest does. Set it before first use.
	NoServiceAccounts bool

	store Store
	seed  uint64

	mu   sync.Mutex
	held map[holding]bool
}

// NewState returns the state of an empty cluster. The seed decides the addresses and ports that it hands out.
func NewState(seed uint64, store Store) *State {
	return &State{store: store, seed: seed, held: map[holding]bool{}}
}

func (s *State) get(kind *Kind, namespace, name string) (Object, bool) {
	return s.store.Get(kind.GVR().GroupResource(), namespace, name)
}

// newest returns the most recently created object of a cluster-scoped kind that is chosen, or nil.
func (s *State) newest(kind *Kind, chosen func(Object) bool) Object {
	var newest Object
	for _, obj := range s.store.List(kind.GVR().GroupResource(), "") {
		if chosen(obj) && (newest == nil || obj.GetCreationTimestamp().After(newest.GetCreationTimestamp().Time)) {
			newest = obj
		}
	}
	return newest
}

// hash stands in for randomness. It depends on the seed, the object's identity and the salt alone,
// so that an unrelated write changes nothing that is drawn from it.
func (s *State) hash(obj Object, salt ...string) uint64 {
	h := fnv.New64a()
	_, _ = fmt.Fprintln(h, s.seed, obj.GetNamespace(), obj.GetGenerateName(), obj.GetName(), obj.GetUID(), salt)
	return h.Sum64() >> 16
}
