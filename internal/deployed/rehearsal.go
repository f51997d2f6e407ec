package deployed

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A Rehearsal is what an operator made of some samples, in one run with no faults.
type Rehearsal struct {
	// Idle is set if it did nothing for them.
	Idle bool
	// Trouble says that the cluster refused them, or that the operator goes on failing in a way that their values may explain.
	Trouble string
	// Lack is the error of a run that a missing kind has ended.
	Lack string
	// Namespaces are those that the operator needed, and that nothing makes.
	Namespaces []string
	// Workloads are those that a sample names, that the operator looked for, and that nothing makes.
	Workloads []corev1.ObjectReference
}

// Works reports whether the samples give a hunt something to find.
func (r Rehearsal) Works() bool { return !r.Idle && r.Trouble == "" || len(r.Namespaces) > 0 }

// Rehearse makes a run of each set of samples in a sim.Config, and ends with the first that works. Package sim sets it.
var Rehearse func(ctx context.Context, config any, sets [][]*unstructured.Unstructured) ([]Rehearsal, error)
