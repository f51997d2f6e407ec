package engine

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/truth"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// applyVerb is a forced server-side apply. It waits while its target is terminating.
func applyVerb() verb {
	return requestVerb(func(r *run, s *step.Step, t target) (*apiserver.Request, error) {
		if t.live != nil && t.live.GetDeletionTimestamp() != nil {
			return nil, fmt.Errorf("%s never finished terminating; it waits for the finalizers %v", t.Ref, t.live.GetFinalizers())
		}
		applied := s.Object.DeepCopy()
		applied.SetNamespace(t.Namespace)
		if err := r.resolveOwners(applied); err != nil {
			return nil, err
		}
		q := world.NewRequest("patch", t.served, t.Ref, string(types.ApplyYAMLPatchType), applied.Object)
		q.Query.Set("force", "true")
		q.Query.Set("fieldManager", userManager)
		return q, nil
	})
}

// resolveOwners gives each owner reference that lacks a UID its live owner's.
func (r *run) resolveOwners(obj *unstructured.Unstructured) error {
	references := obj.GetOwnerReferences()
	for i, reference := range references {
		if reference.UID != "" {
			continue
		}
		served, ok := r.Server.ResourceFor(schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind).GroupKind())
		if !ok {
			return errors.New("the cluster has no kind " + reference.Kind + ", which its owner has")
		}
		owner, ok := r.Server.Get(served, truth.Namespace(served, obj.GetNamespace()), reference.Name)
		if !ok {
			return fmt.Errorf("its owner, %s %s, never came to exist", reference.Kind, reference.Name)
		}
		references[i].UID = owner.GetUID()
		obj.SetOwnerReferences(references)
	}
	return nil
}
