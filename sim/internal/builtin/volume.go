package builtin

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

const (
	defaultClassAnnotation  = "storageclass.kubernetes.io/is-default-class"
	selectedNodeAnnotation  = "volume.kubernetes.io/selected-node"
	provisionerAnnotation   = "volume.kubernetes.io/storage-provisioner"
	provisionedByAnnotation = "pv.kubernetes.io/provisioned-by"
	boundAnnotation         = "pv.kubernetes.io/bind-completed"
	boundByUsAnnotation     = "pv.kubernetes.io/bound-by-controller"
	noProvisioner           = "kubernetes.io/no-provisioner"
)

// volumes binds claims to volumes, and stands in for the storage drivers: it provisions, resizes
// and reclaims the volumes of every class.
type volumes struct {
	*Actor
	// unclaimed are the volumes that no claim has been bound to, so that a claim need not look at the rest.
	unclaimed map[string]bool
	// dedicated names the volume that holds each claim's UID, which it may do before the claim names it.
	dedicated map[types.UID]string
}

func newVolumes(a *Actor) controller { return volumes{a, map[string]bool{}, map[types.UID]string{}} }

func (c volumes) found() { c.set.server.Preload(c.kinds.storageClass, standardClass()) }

// The name and the provisioner of the default StorageClass.
const (
	StandardClass = "standard"
	Provisioner   = "storage.reconsim.test"
)

func standardClass() *storagev1.StorageClass {
	return &storagev1.StorageClass{
		ObjectMeta:           metav1.ObjectMeta{Name: StandardClass, Annotations: map[string]string{defaultClassAnnotation: "true"}},
		Provisioner:          Provisioner,
		AllowVolumeExpansion: ptr.To(true),
	}
}

func (c volumes) observe(change *apiserver.Change) {
	switch obj := change.New.(type) {
	case *corev1.PersistentVolumeClaim:
		c.enqueueChanged(change)
		if change.Type == watch.Deleted {
			c.enqueue(key{resource: c.kinds.volume, name: cmp.Or(obj.Spec.VolumeName, c.dedicated[obj.UID], provisionedName(obj))})
			delete(c.dedicated, obj.UID)
		}
	case *corev1.PersistentVolume:
		c.observeVolume(change, obj)
	case *storagev1.StorageClass:
		c.enqueuePendingClaims()
	}
}

func (c volumes) observeVolume(change *apiserver.Change, volume *corev1.PersistentVolume) {
	reference := volume.Spec.ClaimRef
	delete(c.unclaimed, volume.Name)
	if reference != nil && reference.UID != "" {
		c.dedicated[reference.UID] = volume.Name
	}
	c.enqueueChanged(change)
	if change.Type != watch.Deleted && (reference == nil || reference.UID == "") {
		c.unclaimed[volume.Name] = true
		c.enqueuePendingClaims()
	} else if reference != nil && !c.wrote(change) {
		c.enqueue(key{c.kinds.claim, reference.Namespace, reference.Name})
	}
	if old, ok := change.Old.(*corev1.PersistentVolume); ok && old.Spec.ClaimRef != nil && !c.wrote(change) {
		c.enqueue(key{c.kinds.claim, old.Spec.ClaimRef.Namespace, old.Spec.ClaimRef.Name})
	}
}

func (c volumes) enqueuePendingClaims() {
	for _, claim := range list[*corev1.PersistentVolumeClaim](c.cache, allOf(c.kinds.claim)) {
		if claim.Status.Phase != corev1.ClaimBound {
			c.enqueue(keyOf(c.kinds.claim, claim))
		}
	}
}

func (c volumes) sync(k key) error {
	if claim, ok := get[*corev1.PersistentVolumeClaim](c.cache, k); ok {
		return c.syncClaim(claim)
	}
	if volume, ok := get[*corev1.PersistentVolume](c.cache, k); ok {
		return c.syncVolume(volume)
	}
	return nil
}

// syncVolume keeps the phase of a volume that has no claim, reclaims one whose claim is gone, and
// frees one whose claim took another.
func (c volumes) syncVolume(volume *corev1.PersistentVolume) (err error) {
	reference := volume.Spec.ClaimRef
	if reference == nil || reference.UID == "" {
		_, err = c.setPhase(volume, corev1.VolumeAvailable)
		return err
	}
	switch claim, ok := get[*corev1.PersistentVolumeClaim](c.cache, key{c.kinds.claim, reference.Namespace, reference.Name}); {
	case !ok || claim.UID != reference.UID:
		return c.reclaim(volume)
	case claim.Spec.VolumeName == "" || claim.Spec.VolumeName == volume.Name:
		return nil
	case isProvisioned(volume) && volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete:
		return c.reclaim(volume)
	}
	return c.unbind(volume)
}

func (c volumes) setPhase(volume *corev1.PersistentVolume, phase corev1.PersistentVolumePhase) (*corev1.PersistentVolume, error) {
	if volume.Status.Phase == phase {
		return volume, nil
	}
	return replaceStatus(c.Actor, c.kinds.volume, volume, func(v *corev1.PersistentVolume) { v.Status.Phase, v.Status.Message = phase, "" })
}

func (a *Actor) classOf(claim *corev1.PersistentVolumeClaim) (*storagev1.StorageClass, bool) {
	return get[*storagev1.StorageClass](a.cache, key{resource: a.kinds.storageClass, name: className(claim)})
}

func className(claim *corev1.PersistentVolumeClaim) string {
	return cmp.Or(claim.Annotations[corev1.BetaStorageClassAnnotation], ptr.Deref(claim.Spec.StorageClassName, ""))
}

// awaitsConsumer says whether a claim is bound only once a Pod that uses it has a node.
func (a *Actor) awaitsConsumer(claim *corev1.PersistentVolumeClaim) bool {
	class, ok := a.classOf(claim)
	return ok && claim.Spec.VolumeName == "" && ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
}

func (c volumes) syncClaim(claim *corev1.PersistentVolumeClaim) (err error) {
	volume := c.volumeFor(claim)
	switch {
	case volume != nil && volume.Spec.ClaimRef == nil && isTerminating(volume) && hasFinalizer(volume, volumeProtection):
		return fmt.Errorf("%s is about to lose its protection", volume.Name) // A real claim looks at it only 15 seconds later.
	case volume != nil:
		return c.bind(claim, volume)
	case claim.Annotations[boundAnnotation] != "":
		_, err = replaceStatus(c.Actor, c.kinds.claim, claim, func(lost *corev1.PersistentVolumeClaim) {
			lost.Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimLost}
		})
	case claim.Spec.VolumeName == "" && !isTerminating(claim):
		err = c.provision(claim)
	}
	return err
}

// volumeFor returns the volume that a claim has or names, or else the smallest free one that fits.
func (c volumes) volumeFor(claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolume {
	bound := claim.Annotations[boundAnnotation] != ""
	named, ok := get[*corev1.PersistentVolume](c.cache, key{resource: c.kinds.volume, name: cmp.Or(claim.Spec.VolumeName, c.dedicated[claim.UID])})
	switch {
	case ok && named.Spec.ClaimRef == nil && (bound || fits(named, claim) && volumeClass(named) == className(claim)):
		return named
	case ok && isReservedFor(named, claim) && (!bound || named.Spec.ClaimRef.UID != ""):
		return named
	case claim.Spec.VolumeName != "" || bound:
		return nil
	}
	var candidates []*corev1.PersistentVolume
	for name := range c.unclaimed {
		volume, _ := get[*corev1.PersistentVolume](c.cache, key{resource: c.kinds.volume, name: name})
		if fits(volume, claim) && (isReservedFor(volume, claim) || isOfferedTo(volume, claim) && c.isWithinReach(volume, claim)) {
			candidates = append(candidates, volume)
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	return slices.MinFunc(candidates, preferredVolume)
}

// preferredVolume orders first the volume with fewer access modes, then a reserved one, then the smaller.
func preferredVolume(a, b *corev1.PersistentVolume) int {
	return cmp.Or(cmp.Compare(len(a.Spec.AccessModes), len(b.Spec.AccessModes)), trueFirst(a.Spec.ClaimRef != nil, b.Spec.ClaimRef != nil),
		a.Spec.Capacity.Storage().Cmp(*b.Spec.Capacity.Storage()), cmp.Compare(a.Name, b.Name))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func isReservedFor(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	r := volume.Spec.ClaimRef
	return r != nil && r.Namespace == claim.Namespace && r.Name == claim.Name && (r.UID == "" || r.UID == claim.UID)
}

// fits says whether a volume can serve a claim, whatever its class and labels.
func fits(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	return !isTerminating(volume) && ptr.Equal(volume.Spec.VolumeMode, claim.Spec.VolumeMode) &&
		ptr.Deref(volume.Spec.VolumeAttributesClassName, "") == ptr.Deref(claim.Spec.VolumeAttributesClassName, "") &&
		volume.Spec.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) >= 0 &&
		!slices.ContainsFunc(claim.Spec.AccessModes, func(mode corev1.PersistentVolumeAccessMode) bool {
			return !slices.Contains(volume.Spec.AccessModes, mode)
		})
}

// isOfferedTo says whether a volume is free, and has the class and the labels that a claim asks for.
func isOfferedTo(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	return volume.Spec.ClaimRef == nil && volumeClass(volume) == className(claim) &&
		(claim.Spec.Selector == nil || matches(claim.Spec.Selector, volume.Labels))
}

func volumeClass(volume *corev1.PersistentVolume) string {
	return cmp.Or(volume.Annotations[corev1.BetaStorageClassAnnotation], volume.Spec.StorageClassName)
}

// isWithinReach says whether the node that a claim waits for, if it waits, can use a volume.
func (c volumes) isWithinReach(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	if !c.awaitsConsumer(claim) {
		return true
	}
	node, ok := get[*corev1.Node](c.cache, key{resource: c.kinds.node, name: claim.Annotations[selectedNodeAnnotation]})
	return ok && reaches(node, volume)
}
