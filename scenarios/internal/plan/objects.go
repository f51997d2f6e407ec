package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/exported"
	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/packed"
	"github.com/reconsim/reconsim/internal/plain"
	"github.com/reconsim/reconsim/internal/shape"
	"github.com/reconsim/reconsim/scenarios/internal/recording"
	"github.com/reconsim/reconsim/sim"
)

// mostObjects is how many one step may read. A run of so many takes gigabytes.
const mostObjects = 50_000

// A waiting object has been read, and has no step yet.
type waiting struct {
	*packed.Object
	place input.Place
}

func (w waiting) unpack() input.Object {
	return input.Object{Unstructured: w.Unpack(), File: w.place.File, Line: w.place.Line}
}

// read returns the objects of a source as they were written.
func (b *builder) read(source format.Source) (objects []waiting, err error) {
	err = eachObject(source, func(object input.Object) error {
		if len(objects) == mostObjects {
			return object.Place().Errorf("the number of objects in one step is %w of %d; split them among steps", input.ErrLimit, mostObjects)
		}
		if b.digest.add(object.Object); object.Shadowed != nil {
			b.note(*object.Shadowed, "this key is given again further down, and only the later value counts")
		}
		p, err := packed.Pack(object.Unstructured)
		if err != nil {
			return about(object, err)
		}
		objects = append(objects, waiting{p, object.Place()})
		return nil
	})
	return objects, err
}

func eachObject(source format.Source, visit func(input.Object) error) error {
	if source.Resource != nil {
		for _, object := range source.Resource.Objects {
			if err := visit(object); err != nil {
				return err
			}
		}
		return nil
	}
	paths, err := expand(*source.File)
	if err != nil {
		return err
	}
	if err := input.EachObject(paths, visit); err != nil {
		return source.File.Place.Wrap(err)
	}
	return nil
}

func (b *builder) note(place input.Place, text string) {
	if note := place.String() + ": " + text; !slices.Contains(b.Notes, note) {
		b.Notes = append(b.Notes, note)
	}
}

// clean makes an object that was exported from a cluster read like one that a person wrote. It copies only such a one.
func clean(object input.Object) *unstructured.Unstructured {
	cleaned := object.Unstructured
	if exported.Is(cleaned) {
		cleaned = cleaned.DeepCopy()
		exported.Clean(cleaned)
	}
	unstructured.RemoveNestedField(cleaned.Object, "metadata", "creationTimestamp") // null, from --dry-run
	return cleaned
}

// forEach makes a step of each object of a source, and gives an error the object's place.
func (b *builder) forEach(source format.Source, step func(input.Object) (sim.Step, error)) (sim.Step, error) {
	objects, err := b.read(source)
	if err != nil {
		return sim.Step{}, err
	}
	return group(objects, step)
}

// group empties objects as it goes, since each step has a copy of its own.
func group(objects []waiting, step func(input.Object) (sim.Step, error)) (_ sim.Step, err error) {
	steps := make([]sim.Step, len(objects))
	for i, w := range objects {
		object := w.unpack()
		if steps[i], err = step(object); err != nil {
			return sim.Step{}, about(object, err)
		}
		objects[i] = waiting{}
	}
	return sim.Group(steps...), nil
}

func about(object input.Object, err error) error {
	return object.Place().Errorf("%s: %w", plain.Line(title(object.Unstructured)), err)
}

func (b *builder) apply(source format.Source) (sim.Step, error) {
	objects, err := b.read(source)
	if err != nil {
		return sim.Step{}, err
	}
	return group(ownersFirst(objects), func(object input.Object) (sim.Step, error) {
		admitted, err := b.admit(object)
		if err != nil {
			return sim.Step{}, err
		}
		return sim.Apply(admitted), nil
	})
}

// admit returns an object as it will be applied, and counts it as there from now on.
func (b *builder) admit(object input.Object) (*unstructured.Unstructured, error) {
	cleaned := clean(object)
	if exported.Is(object.Unstructured) {
		b.dropAbsentOwners(object.Place(), cleaned)
	}
	sent := &unstructured.Unstructured{Object: maps.Clone(cleaned.Object)}
	delete(sent.Object, "status")
	if err := b.catalog.Shapes.Check(sent, shape.Use{}); err != nil {
		return nil, err
	}
	b.catalog.Learn(cleaned)
	b.existing[recording.KeyOf(cleaned)] = true
	return cleaned, nil
}

// ownersFirst keeps the order of objects, but for moving each owner before its first dependent.
func ownersFirst(objects []waiting) []waiting {
	index := map[recording.Key]int{}
	for i, object := range slices.Backward(objects) {
		index[recording.KeyOf(object)] = i
	}
	ordered := make([]waiting, 0, len(objects))
	var take func(int)
	taken := make([]bool, len(objects))
	take = func(i int) {
		if taken[i] {
			return
		}
		taken[i] = true
		for _, owner := range objects[i].GetOwnerReferences() {
			for _, key := range recording.OwnerKeys(objects[i], owner) {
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

func (b *builder) patch(p format.Patch) (sim.Step, error) {
	toStatus := p.Subresource != ""
	return b.forEach(p.Source, func(object input.Object) (sim.Step, error) {
		fields := patchOf(object, toStatus)
		if len(fields) == 0 {
			b.note(object.Place(), "the patch only names its object, so it changes nothing")
		}
		b.catalog.Shapes.Patched(object.Unstructured, fields)
		note, err := b.catalog.Shapes.CheckPatch(object.GroupVersionKind(), fields, toStatus)
		if note != "" {
			b.note(object.Place(), note)
		}
		if toStatus {
			return patchStatus(object.Unstructured, fields), err
		}
		if note != "" {
			delete(fields, "status") // or the campaign would say so again
		}
		return sim.Patch(object.Unstructured, mergePatch(fields)), err
	})
}

// patchOf returns the fields to send. An exported object gives only its status, or all but that.
func patchOf(object input.Object, toStatus bool) map[string]any {
	cleaned := clean(object)
	if !exported.Is(object.Unstructured) {
		return withoutIdentity(cleaned)
	}
	if status, ok := object.Object["status"]; ok && toStatus {
		return map[string]any{"status": status}
	}
	cleaned.SetOwnerReferences(nil) // which of them an apply kept depends on the steps before it
	return withoutIdentity(cleaned)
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
func patchStatus(object *unstructured.Unstructured, fields map[string]any) sim.Step {
	patch := client.RawPatch(types.MergePatchType, []byte(mergePatch(fields)))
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
	return strings.TrimSpace(object.GetKind() + " " + object.GetName())
}

func (b *builder) delete(d format.Delete) (sim.Step, error) {
	return b.forEach(d.Source, func(object input.Object) (sim.Step, error) {
		b.existing[recording.KeyOf(object.Unstructured)] = false
		return deletion(object.Unstructured, metav1.DeletionPropagation(d.Propagation)), nil
	})
}

// deletion asks for Background by default, as kubectl does: a Job's own default would orphan its Pods.
func deletion(object *unstructured.Unstructured, propagation metav1.DeletionPropagation) sim.Step {
	return sim.Delete(object, client.PropagationPolicy(cmp.Or(propagation, metav1.DeletePropagationBackground)))
}

func (b *builder) match(source format.Source, verb func(client.Object) sim.Step) (sim.Step, error) {
	return b.forEach(source, func(object input.Object) (sim.Step, error) {
		want := object.DeepCopy()
		unstructured.RemoveNestedField(want.Object, "metadata", "creationTimestamp") // null, from --dry-run
		if err := b.catalog.Shapes.Check(want, shape.Use{Matched: true}); err != nil {
			return sim.Step{}, err
		}
		return verb(want), nil
	})
}
