package deployed

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A Legacy is what an earlier release of an operator leaves in a cluster, once its samples are at rest.
// Two releases cannot be built into one program, so the earlier one hands this to the later.
type Legacy struct {
	// Revision names the release, and At is the virtual time at which it stops.
	Revision string
	At       time.Time
	Samples  []*unstructured.Unstructured
	// Objects are as they are stored, in the order of their creation.
	Objects []Left
}

// A Left is one object of a legacy.
type Left struct {
	Object *unstructured.Unstructured
	// Creator names who made it, and Role is a trace.Role.
	Creator string
	Role    uint8
}

// Leave makes one run of some samples in a sim.Config. Package sim sets it.
var Leave func(ctx context.Context, config any, samples []*unstructured.Unstructured) (*Legacy, error)
