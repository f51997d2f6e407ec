package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/scenarios/internal/exported"
	"github.com/reconsim/reconsim/scenarios/internal/format"
	"github.com/reconsim/reconsim/scenarios/internal/recording"
	"github.com/reconsim/reconsim/sim"
)

// read returns the objects of a source as they were written.
func read(source format.Source) ([]input.Object, error) {
	if source.Resource != nil {
		return source.Resource.Objects, nil
	}
	paths, err := expand(*source.File)
	if err != nil {
		return nil, err
	}
	objects, err := input.Objects(paths...)
	if err != nil {
		return nil, source.File.Place.Wrap(err)
	}
	return objects, nil
}

// clean makes an object that was exported from a cluster read like one that a person wrote.
func clean(object input.Object) *unstructured.Unstructured {
	cleaned := object.DeepCopy()
	if exported.Is(cleaned) {
		exported.Clean(cleaned)
	}
	unstructured.RemoveNestedField(cleaned.Object, "metadata", "creationTimestamp") // null, from --dry-run
	return cleaned
}

// forEach makes a step of each object of a source.
func forEach(source format.Source, step func(*unstructured.Unstructured) sim.Step) (sim.Step, error) {
	objects, err := read(source)
	steps := make([]sim.Step, len(objects))
	for i, object := range objects {
		cleaned := clean(object)
		if exported.Is(object.Unstructured) {
			cleaned.SetOwnerReferences(nil) // which of them an apply kept depends on the steps before it
		}
		steps[i] = step(cleaned)
	}
	return sim.Group(steps...), err
}

func (b *builder) apply(source format.Source) (sim.Step, error) {
	objects, err := read(source)
	var steps []sim.Step
	for _, object := range ownersFirst(objects) {
		cleaned := clean(object)
		if exported.Is(object.Unstructured) {
			b.dropAbsentOwners(object.Place(), cleaned)
		}
		b.catalog.Learn(cleaned)
		b.existing[recording.KeyOf(cleaned)] = true
		steps = append(steps, sim.Apply(cleaned))
	}
	return sim.Group(steps...), err
}

// ownersFirst keeps the order of objects, but for moving each owner before its first dependent.
func ownersFirst(objects []input.Object) []input.Object {
	index := map[recording.Key]int{}
	for i, object := range slices.Backward(objects) {
		index[recording.KeyOf(object.Unstructured)] = i
	}
	var ordered []input.Object
	var take func(int)
	taken := make([]bool, len(objects))
	take = func(i int) {
		if taken[i] {
			return
		}
		taken[i] = true
		for _, owner := range objects[i].GetOwnerReferences() {
			for _, key := range recording.OwnerKeys(objects[i].Unstructured, owner) {
				if j, here := index[key]; here {
					take(j)
				}
			}
		}
		ordered = append(ordered, objects[i])
	}
	for i := range objects {
		take(i)
	}
	return ordered
}

// dropAbsentOwners frees an exported object from owners that stayed behind in its old cluster.
func (b *builder) dropAbsentOwners(place input.Place, object *unstructured.Unstructured) {
	exported.KeepOwners(object, func(owner metav1.OwnerReference) bool {
		present := slices.ContainsFunc(recording.OwnerKeys(object, owner), func(key recording.Key) bool { return b.existing[key] })
		if !present {
			b.Notes = append(b.Notes, fmt.Sprintf("%s: applied without its owner %s %s, which no earlier step makes", place, owner.Kind, owner.Name))
		}
		return present
	})
}

func patch(p format.Patch) (sim.Step, error) {
	return forEach(p.Source, func(object *unstructured.Unstructured) sim.Step {
		if p.Subresource != "" {
			return patchStatus(object)
		}
		return sim.Patch(object, mergePatch(withoutIdentity(object)))
	})
}

// withoutIdentity returns the fields of an object that do not just name it.
func withoutIdentity(object *unstructured.Unstructured) map[string]any {
	object = object.DeepCopy()
	for _, path := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
		unstructured.RemoveNestedField(object.Object, path...)
	}
	if metadata, _ := object.Object["metadata"].(map[string]any); len(metadata) == 0 {
		delete(object.Object, "metadata")
	}
	return object.Object
}

func mergePatch(fields map[string]any) string {
	patch, err := json.Marshal(fields)
	if err != nil {
		panic(fmt.Sprintf("encoding the patch %v: %v", fields, err))
	}
	return string(patch)
}

// patchStatus waits for its target, as Patch does, which has no subresources.
func patchStatus(object *unstructured.Unstructured) sim.Step {
	patch := client.RawPatch(types.MergePatchType, []byte(mergePatch(withoutIdentity(object))))
	return sim.Group(sim.Patch(object, "{}"), sim.Do("patch the status of "+title(object), func(ctx context.Context, c client.Client) error {
		return c.Status().Patch(ctx, placed(object), patch)
	}))
}

// placed returns a copy with the namespace that other steps assume. A client ignores it for kinds that have none.
func placed(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	object.SetNamespace(cmp.Or(object.GetNamespace(), metav1.NamespaceDefault))
	return object
}

func title(object *unstructured.Unstructured) string {
	return object.GetKind() + " " + object.GetName()
}

func (b *builder) delete(d format.Delete) (sim.Step, error) {
	return forEach(d.Source, func(object *unstructured.Unstructured) sim.Step {
		b.existing[recording.KeyOf(object)] = false
		return deletion(object, metav1.DeletionPropagation(d.Propagation))
	})
}

// deletion asks for Background by default, as kubectl does: a Job's own default would orphan its Pods.
func deletion(object *unstructured.Unstructured, propagation metav1.DeletionPropagation) sim.Step {
	return sim.Delete(object, client.PropagationPolicy(cmp.Or(propagation, metav1.DeletePropagationBackground)))
}

func match(source format.Source, verb func(client.Object) sim.Step) (sim.Step, error) {
	return forEach(source, func(object *unstructured.Unstructured) sim.Step { return verb(asStored(object)) })
}
