package bugs

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A Cloud is a service outside the cluster that names the resources that it makes.
type Cloud interface {
	// Create makes a new resource, tagged with its owner, and returns its name.
	Create(ctx context.Context, owner client.Object, value string) (name string, err error)
	// Find returns the names of the resources that are tagged with the owner.
	Find(ctx context.Context, owner client.Object) (names []string, err error)
	// Delete removes a resource, and succeeds if there is none.
	Delete(ctx context.Context, name string) error
}
