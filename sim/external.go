package sim

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// Call makes one call of your own fake a move, as a request to the API server is:
// others may go first, it may fail before effect runs or after, and the operator
// may crash on either side of it. name says which call it is, such as
// "create database shop", and ctx should be the one that the operator passed.
// Hold no lock while calling it; take that inside effect. Outside a run, and from
// a step or a condition, it just calls effect.
func Call(ctx context.Context, name string, effect func() error) error {
	return world.CallExternal(ctx, name, effect)
}

// An External is a fake of a service outside the cluster. It outlives crashes.
type External interface {
	// Reset forgets everything. It is called before every run.
	Reset()
	// Resources returns all that the service holds.
	Resources() []ExternalResource
}

// An ExternalResource is something that an operator has made outside the cluster.
type ExternalResource struct {
	Kind, Name string
	// Value is compared between runs, as an object's fields are: only if the undisturbed runs agree on it.
	Value string
	// Owner, if set, is the object that the resource was made for. The resource is
	// then matched by its owner and not by its name, and is leaked if it outlives it.
	// Its Kind may be the name of the owner's Go type, if that is in Config.Scheme.
	Owner ObjectRef
}

// An ObjectRef names an object in the cluster.
type ObjectRef struct {
	Group, Kind, Namespace, Name string
}

// kindsByType returns the kinds of a scheme's Go types that are named like no kind.
func kindsByType(scheme *runtime.Scheme) map[string]string {
	kinds, known := map[string]string{}, scheme.AllKnownTypes()
	for kind, goType := range known {
		kinds[goType.Name()] = max(kinds[goType.Name()], kind.Kind)
	}
	for kind := range known {
		delete(kinds, kind.Kind)
	}
	return kinds
}

func snapshotOf(externals []External, kinds map[string]string) state.Snapshot {
	var snapshot state.Snapshot
	for _, external := range externals {
		for _, r := range external.Resources() {
			r.Owner.Kind = cmp.Or(kinds[r.Owner.Kind], r.Owner.Kind)
			snapshot = append(snapshot, state.Object{
				Ref:   trace.Ref{Group: state.ExternalGroup, Kind: r.Kind, Name: r.Name},
				Owner: trace.Ref(r.Owner), Generated: r.Owner.Name != "", Fields: state.Fields{"value": r.Value},
			})
		}
	}
	snapshot.Sort()
	return snapshot
}
