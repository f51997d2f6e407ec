package plan

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/scenarios/internal/recording"
	"github.com/reconsim/reconsim/sim"
)

func (b *builder) replay(r format.Replay) (sim.Step, error) {
	if err := checkRereadable(r.File.Value); err != nil {
		return sim.Step{}, r.File.Place.Wrap(err)
	}
	options := recording.Options{
		Catalog: b.catalog, Existing: b.existing, Operators: namesOf(b.Config.Operators),
		SkipWriters: r.SkipWriters, Namespaces: r.Namespaces, MaxGap: r.MaxGap,
		DisableBuiltins: b.Config.DisableBuiltins, EnableBuiltins: b.Config.EnableBuiltins,
	}
	for _, name := range r.Kinds {
		kind, err := b.kind(name)
		if err != nil {
			return sim.Step{}, err
		}
		options.Kinds = append(options.Kinds, kind.GroupKind())
	}
	recorded, err := recording.Read(r.File.Value, options)
	if err != nil {
		return sim.Step{}, r.File.Place.Wrap(err)
	}
	b.Notes = slices.Concat(b.Notes, []string{recorded.Summary}, recorded.Warnings)
	var steps []sim.Step
	pruned := sets.New[string]()
	for i, change := range recorded.Changes {
		object := change.Whole()
		recorded.Changes[i].Object = nil // Its step has a copy.
		b.digest.add(change.Verb, object.Object, change.Patch, change.Propagation, change.After)
		if change.After > 0 {
			steps = append(steps, sim.Advance(change.After))
		}
		// The recorded cluster may have had a newer schema. A step that somebody wrote would be refused.
		kind, _ := b.catalog.Shapes.Of(object.GroupVersionKind())
		for _, path := range kind.Prune(change.Patch) {
			pruned.Insert(path + " of " + object.GetKind())
		}
		steps = append(steps, b.recordedStep(change, object).From(change.Place.String()))
	}
	if pruned.Len() > 0 {
		b.note(r.File.Place, "edits of these fields are left out, since the schema lacks them: "+strings.Join(sets.List(pruned), ", "))
	}
	return sim.Group(steps...), nil
}

func (b *builder) recordedStep(change recording.Change, object *unstructured.Unstructured) sim.Step {
	switch {
	case change.Verb == recording.Apply:
		return sim.Apply(object)
	case change.Verb == recording.Own:
		return setOwners(object)
	case change.Verb == recording.Delete && change.Propagation == "":
		return sim.Delete(object)
	case change.Verb == recording.Delete:
		return deletion(object, change.Propagation)
	case !change.IfExists:
		return sim.Patch(object, mergePatch(change.Patch))
	case len(b.Config.Operators) == 0:
		return patchIfExists(change, object)
	}
	// Whether the operator has made the object yet must not depend on the schedule.
	return sim.Group(sim.Settle(), patchIfExists(change, object))
}

func patchIfExists(change recording.Change, object *unstructured.Unstructured) sim.Step {
	patch := client.RawPatch(types.MergePatchType, []byte(mergePatch(change.Patch)))
	return sim.Do("patch "+title(object), func(ctx context.Context, c client.Client) error {
		return client.IgnoreNotFound(c.Patch(ctx, placed(object), patch))
	})
}

// setOwners gives an object the owners that it names, with the UIDs that they have in the run.
func setOwners(object *unstructured.Unstructured) sim.Step {
	return sim.Do("set the owners of "+title(object), func(ctx context.Context, c client.Client) error {
		target := placed(object)
		owners, err := liveOwners(ctx, c, target)
		if err != nil {
			return err
		}
		patch := mergePatch(map[string]any{"metadata": map[string]any{"ownerReferences": owners}})
		return client.IgnoreNotFound(c.Patch(ctx, target, client.RawPatch(types.MergePatchType, []byte(patch))))
	})
}

func liveOwners(ctx context.Context, c client.Reader, object *unstructured.Unstructured) ([]metav1.OwnerReference, error) {
	var live []metav1.OwnerReference
	for _, reference := range object.GetOwnerReferences() {
		owner := new(unstructured.Unstructured)
		owner.SetAPIVersion(reference.APIVersion)
		owner.SetKind(reference.Kind)
		err := c.Get(ctx, client.ObjectKey{Namespace: object.GetNamespace(), Name: reference.Name}, owner)
		if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if reference.UID = owner.GetUID(); err == nil {
			live = append(live, reference)
		}
	}
	return live, nil
}
