package step

import (
	"cmp"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
)

// An Intent is what the user has asked for so far: the objects that steps have
// applied and not deleted, as last edited, in the order of their coming.
type Intent []*unstructured.Unstructured

// IntentOf sums steps up. It reports false if they do what no list of objects can
// say: call a function, orphan children, hold a deletion back, or touch what they have not applied.
// found has, by the index of a Patch, the custom object that it met in the cluster.
func IntentOf(steps []*Step, found map[int]*unstructured.Unstructured) (Intent, bool) {
	// held have a finalizer of the user's own, and are deleted or were never applied.
	var intent, held Intent
	for _, s := range steps {
		i := -1
		if s.Object != nil {
			i = intent.Index(s.Object)
		}
		switch {
		case s.Verb == Patch && held.Index(s.Object) >= 0:
			held = slices.DeleteFunc(held, func(o *unstructured.Unstructured) bool {
				return Intent{o}.Index(s.Object) == 0 && len(Patched(o, s.Patch).GetFinalizers()) == 0
			})
		case s.Verb == Patch && i < 0 && onlyHolds(s.Patch):
			held = append(held, Patched(s.Object, s.Patch))
		case s.Verb == Do, s.Verb == Patch && i < 0, s.Verb == Delete && (i < 0 || s.orphans()):
			return nil, false
		case s.Verb == Apply && i < 0:
			intent = append(intent, s.Object)
		case s.Verb == Apply:
			intent[i] = s.Object
		case s.Verb == Patch:
			intent[i] = Patched(withDefaults(intent[i], s.Patch, found[s.Index]), s.Patch)
		case s.Verb == Delete:
			if len(intent[i].GetFinalizers()) > 0 {
				held = append(held, intent[i])
			}
			intent = slices.DeleteFunc(slices.Delete(intent, i, i+1), func(o *unstructured.Unstructured) bool {
				return s.Object.GetKind() == "Namespace" && o.GetNamespace() == s.Object.GetName()
			})
		}
	}
	return intent, len(held) == 0
}

// onlyHolds reports whether a patch gives an object finalizers, and nothing else.
func onlyHolds(patch string) bool {
	var edits map[string]map[string][]string
	return json.Unmarshal([]byte(patch), &edits) == nil && len(edits) == 1 && len(edits["metadata"]) == 1 && len(edits["metadata"]["finalizers"]) > 0
}

// withDefaults gives an object those maps of the stored one that it lacks, and that a patch
// merges into. A new object gets the default of a map only if it has nothing in its place.
func withDefaults(object *unstructured.Unstructured, patch string, stored *unstructured.Unstructured) *unstructured.Unstructured {
	var edits map[string]any
	if stored == nil || stored.GetAPIVersion() != object.GetAPIVersion() || json.Unmarshal([]byte(patch), &edits) != nil {
		return object
	}
	delete(edits, "metadata")
	delete(edits, "status")
	object = object.DeepCopy()
	fillMerged(object.Object, edits, stored.Object)
	return object
}

func fillMerged(own, edits, stored map[string]any) {
	for key, edit := range edits {
		inEdit, merges := edit.(map[string]any)
		inStored, isStored := stored[key].(map[string]any)
		switch inOwn, has := own[key].(map[string]any); {
		case !merges || !isStored:
		case has:
			fillMerged(inOwn, inEdit, inStored)
		default:
			own[key] = inStored
		}
	}
}

func (s *Step) orphans() bool {
	return s.Options.PropagationPolicy != nil && *s.Options.PropagationPolicy == metav1.DeletePropagationOrphan
}

// Index returns the place of the object with the same name, or -1.
func (intent Intent) Index(object *unstructured.Unstructured) int {
	namespace := func(o *unstructured.Unstructured) string { return cmp.Or(o.GetNamespace(), metav1.NamespaceDefault) }
	return slices.IndexFunc(intent, func(o *unstructured.Unstructured) bool {
		return o.GetName() == object.GetName() && namespace(o) == namespace(object) && o.GroupVersionKind().GroupKind() == object.GroupVersionKind().GroupKind()
	})
}

// Install returns the steps that make the objects in an empty cluster, and settle.
func (intent Intent) Install() []*Step {
	steps := make([]*Step, 0, len(intent)+1)
	for i, object := range intent {
		steps = append(steps, &Step{Verb: Apply, Index: i, Object: object})
	}
	return append(steps, &Step{Verb: Settle, Index: len(steps)})
}

// Patched returns a copy of an object with the merge patch of a prepared step applied.
func Patched(object *unstructured.Unstructured, patch string) *unstructured.Unstructured {
	patched, err := jsonpatch.MergePatch(mustJSON(object.Object), []byte(patch))
	result := &unstructured.Unstructured{}
	if err == nil {
		err = json.Unmarshal(patched, &result.Object)
	}
	if err != nil {
		panic("the prepared patch " + patch + " cannot be applied: " + err.Error())
	}
	return result
}

// PatchBetween returns the merge patch that turns one object into another.
func PatchBetween(from, to *unstructured.Unstructured) string {
	patch, err := jsonpatch.CreateMergePatch(mustJSON(from.Object), mustJSON(to.Object))
	if err != nil {
		panic("no patch leads to " + to.GetName() + ": " + err.Error())
	}
	return string(patch)
}

// EditBetween is PatchBetween for a stored object. The server keeps a Secret's stringData in its data, so that is where a key has to be removed.
func EditBetween(from, to *unstructured.Unstructured) string {
	patch := PatchBetween(from, to)
	if !IsSecret(from) {
		return patch
	}
	dropped := map[string]any{}
	texts, _, _ := unstructured.NestedStringMap(from.Object, "stringData")
	for key := range texts {
		_, asText, _ := unstructured.NestedFieldNoCopy(to.Object, "stringData", key)
		if _, asData, _ := unstructured.NestedFieldNoCopy(to.Object, "data", key); !asText && !asData {
			dropped[key] = nil
		}
	}
	if len(dropped) == 0 {
		return patch
	}
	both, _ := jsonpatch.MergeMergePatches([]byte(patch), mustJSON(map[string]any{"data": dropped})) // Both have just been encoded.
	return string(both)
}
