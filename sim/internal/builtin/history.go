package builtin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// A history is the ControllerRevisions of a StatefulSet or a DaemonSet, lowest revision first.
type history struct {
	*Actor
	owner     owner
	revisions []*appsv1.ControllerRevision
	// latest is the revision of the owner's template.
	latest *appsv1.ControllerRevision
	// collisions counts the names that a new revision found taken.
	collisions int32
}

// templates remembers the template in each revision, which never changes, since decoding it would
// be the dearest part of a sync.
type templates map[types.UID]decodedTemplate

type decodedTemplate struct {
	template *corev1.PodTemplateSpec
	identity string
}

// of returns an empty template for a revision that holds none.
func (t templates) of(revision *appsv1.ControllerRevision) decodedTemplate {
	decoded, ok := t[revision.UID]
	if !ok {
		var patch struct {
			Spec struct{ Template corev1.PodTemplateSpec }
		}
		_ = json.Unmarshal(revision.Data.Raw, &patch)
		decoded = decodedTemplate{&patch.Spec.Template, templateIdentity(&patch.Spec.Template)}
		t[revision.UID] = decoded
	}
	return decoded
}

// load adds the revisions that the owner claims, and makes that of its template the highest. If there is none
// it creates one, with its hash in the label hashLabel.
func (h *history) load(known templates, template *corev1.PodTemplateSpec, hashLabel string) error {
	claimed, err := claim[*appsv1.ControllerRevision](h.Actor, h.owner, h.kinds.revision, nil)
	if err != nil {
		return err
	}
	h.revisions = append(h.revisions, claimed...)
	slices.SortStableFunc(h.revisions, func(a, b *appsv1.ControllerRevision) int { return cmp.Compare(a.Revision, b.Revision) })
	identity, highest := templateIdentity(template), int64(0)
	for _, revision := range h.revisions {
		if highest = revision.Revision; known.of(revision).identity == identity {
			h.latest = revision
		}
	}
	switch {
	case h.latest == nil && h.isBeingDisowned():
		h.latest = &appsv1.ControllerRevision{ObjectMeta: metav1.ObjectMeta{Name: h.nameFor(revisionData(template))}}
	case h.latest == nil:
		err = h.record(known, template, hashLabel, highest+1)
	case h.latest.Revision < highest:
		h.latest, err = update(h.Actor, h.kinds.revision, h.latest, func(r *appsv1.ControllerRevision) { r.Revision = highest + 1 })
	}
	return err
}

// isBeingDisowned says whether a terminating owner's revision has been orphaned, or would be taken
// from it at once. The owner then needs only its name.
func (h *history) isBeingDisowned() bool {
	obj := h.owner.obj
	return awaitsDependents(obj) || orphansDependents(obj) || isTerminating(obj) &&
		slices.ContainsFunc(h.claimable(h.owner, h.kinds.revision), func(e *entry) bool { return metav1.GetControllerOfNoCopy(e.obj) == nil && selects(obj, e.obj) })
}

func (h *history) nameFor(data []byte) string {
	return hashedName(h.owner.obj.GetName(), shortHash(string(data), &h.collisions))
}

// record settles for a revision of the same name and template, whoever owns that.
func (h *history) record(known templates, template *corev1.PodTemplateSpec, hashLabel string, number int64) (err error) {
	data := revisionData(template)
	for ; ; h.collisions++ {
		hash := shortHash(string(data), &h.collisions)
		k := key{h.kinds.revision, h.owner.obj.GetNamespace(), hashedName(h.owner.obj.GetName(), hash)}
		h.latest, err = create(h.Actor, h.kinds.revision, &appsv1.ControllerRevision{
			ObjectMeta: metav1.ObjectMeta{
				Namespace:       k.namespace,
				Name:            k.name,
				Labels:          withEntry(template.Labels, hashLabel, hash),
				Annotations:     maps.Clone(h.owner.obj.GetAnnotations()),
				OwnerReferences: []metav1.OwnerReference{h.owner.reference()},
			},
			Data:     runtime.RawExtension{Raw: data},
			Revision: number,
		})
		if !apierrors.IsAlreadyExists(err) || h.isLeftOver(k) {
			return err
		}
		if taken, ok := get[*appsv1.ControllerRevision](h.cache, k); ok && known.of(taken).identity == templateIdentity(template) {
			h.latest = taken
			return nil
		}
	}
}

// revisionData returns the strategic merge patch that restores a template, which kubectl applies to undo a rollout.
func revisionData(template *corev1.PodTemplateSpec) []byte {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(template)
	if err != nil {
		panic(fmt.Sprintf("builtin: converting the stored template %v: %v", template, err))
	}
	fields["$patch"] = "replace"
	data, err := json.Marshal(map[string]any{"spec": map[string]any{"template": fields}})
	if err != nil {
		panic(fmt.Sprintf("builtin: encoding the stored template %v: %v", template, err))
	}
	return data
}

// prune deletes the lowest revisions that are not in use, down to limit of them.
func (h *history) prune(limit int32, inUse func(*appsv1.ControllerRevision) bool) error {
	if len(h.revisions) <= int(limit) {
		return nil
	}
	unused := filter(h.revisions, func(r *appsv1.ControllerRevision) bool { return r.UID != h.latest.UID && !inUse(r) })
	for _, revision := range unused[:max(0, len(unused)-int(max(limit, 0)))] {
		if err := h.delete(h.kinds.revision, revision, metav1.DeleteOptions{}); err != nil {
			return err
		}
	}
	return nil
}

func podRevision(pod *corev1.Pod) string { return pod.Labels[appsv1.ControllerRevisionHashLabelKey] }
