package kinds

import "k8s.io/apimachinery/pkg/runtime/schema"

// Store is how admission reads the cluster. State calls it from Admit and Approve only.
type Store interface {
	Get(resource schema.GroupResource, namespace, name string) (Object, bool)
	// List returns the objects sorted by name. The namespace is "" for cluster-scoped resources.
	List(resource schema.GroupResource, namespace string) []Object
}

// State is one cluster's share of this package: its admission plugins and its allocators.
// It is safe for concurrent use, and its methods ignore objects of custom kinds.
type State struct {
	store Store
	seed  uint64
}

// NewState returns the state of an empty cluster. The seed decides the addresses and ports that it hands out.
func NewState(seed uint64, store Store) *State {
	return &State{store: store, seed: seed}
}

// Admit runs the mutating admission plugins on a create (old is nil) or on an update of the object
// itself. The error is a StatusError. The namespace lifecycle and webhooks are the caller's.
func (s *State) Admit(obj, old Object) error { return nil }

// Approve runs the validating admission plugins, after validation, in the same cases as Admit.
func (s *State) Approve(obj, old Object) error { return nil }

// Allocate gives a Service the cluster IPs and node ports that it lacks, and claims those that it
// names, on a create (old is nil) or on an update of the object itself. The error is a StatusError.
// If the object is then not stored, as in a dry run, the caller calls Release(obj, old).
func (s *State) Allocate(obj, old Object) error { return nil }

// Release frees what gone holds and kept does not. After an update these are the old and the new
// object, and after a removal kept is nil.
func (s *State) Release(gone, kept Object) {}
