package world

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/truth"
)

// Restore puts objects of another cluster into this one as they were stored, as the changes of an entry.
// One whose name is taken is left out, and so is one whose kind is gone.
func (w *World) Restore(objects []deployed.Left, entry *trace.Entry) error {
	w.restoring = true
	defer func() { w.restoring = false }()
	for _, left := range objects {
		object := left.Object.DeepCopy()
		resource, served := w.Server.ResourceFor(object.GroupVersionKind().GroupKind())
		if !served {
			continue
		}
		// What both clusters start with has another UID in each.
		owners := object.GetOwnerReferences()
		for i, reference := range owners {
			if kind, ok := w.Server.ResourceFor(schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind).GroupKind()); ok {
				if owner, ok := w.Server.Get(kind, truth.Namespace(kind, object.GetNamespace()), reference.Name); ok {
					owners[i].UID = owner.GetUID()
				}
			}
		}
		object.SetOwnerReferences(owners)
		if err := w.Server.Restore(Writer("", trace.Writer{Role: trace.Role(left.Role), Name: left.Creator}, entry), resource, object); err != nil {
			return fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	w.Drain()
	return nil
}
