package builtin

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
}

func newVolumes(a *Actor) controller { return volumes{a, map[string]bool{}} }

func (c volumes) found() { c.set.server.Preload(c.kinds.storageClass, standardClass()) }

func standardClass() *storagev1.StorageClass {
	return &storagev1.StorageClass{
		ObjectMeta:           metav1.ObjectMeta{Name: "standard", Annotations: map[string]string{defaultClassAnnotation: "true"}},
		Provisioner:          "storage.reconsim.test",
		AllowVolumeExpansion: ptr.To(true),
	}
}

func (c volumes) observe(change *apiserver.Change) {
	switch obj := change.New.(type) {
	case *corev1.PersistentVolumeClaim:
		c.enqueueChanged(change)
		if change.Type == watch.Deleted {
			c.enqueue(key{resource: c.kinds.volume, name: cmp.Or(obj.Spec.VolumeName, provisionedName(obj))})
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
	c.enqueueChanged(change)
	if change.Type != watch.Deleted && (reference == nil || reference.UID == "") {
		c.unclaimed[volume.Name] = true
		c.enqueuePendingClaims()
	} else if reference != nil && !c.wrote(change) {
		c.enqueue(key{c.kinds.claim, reference.Namespace, reference.Name})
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

// syncVolume keeps the phase of a volume that has no claim, and reclaims one whose claim is gone.
func (c volumes) syncVolume(volume *corev1.PersistentVolume) (err error) {
	reference := volume.Spec.ClaimRef
	switch {
	case reference == nil || reference.UID == "":
		_, err = c.setPhase(volume, corev1.VolumeAvailable)
	case c.cache.byUID[reference.UID] == nil:
		volume, err = c.setPhase(volume, corev1.VolumeReleased)
		if err == nil && volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete && !isTerminating(volume) {
			err = c.delete(c.kinds.volume, volume, metav1.DeleteOptions{})
		}
	}
	return err
}

func (c volumes) setPhase(volume *corev1.PersistentVolume, phase corev1.PersistentVolumePhase) (*corev1.PersistentVolume, error) {
	if volume.Status.Phase == phase {
		return volume, nil
	}
	return replaceStatus(c.Actor, c.kinds.volume, volume, func(v *corev1.PersistentVolume) { v.Status.Phase = phase })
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
	named, ok := get[*corev1.PersistentVolume](c.cache, key{resource: c.kinds.volume, name: cmp.Or(claim.Spec.VolumeName, provisionedName(claim))})
	switch {
	case ok && (isReservedFor(named, claim) || named.Spec.ClaimRef == nil && fits(named, claim)):
		return named
	case claim.Spec.VolumeName != "":
		return nil
	}
	var candidates []*corev1.PersistentVolume
	for name := range c.unclaimed {
		volume, _ := get[*corev1.PersistentVolume](c.cache, key{resource: c.kinds.volume, name: name})
		if isReservedFor(volume, claim) || volume.Spec.ClaimRef == nil && fits(volume, claim) && c.isWithinReach(volume, claim) {
			candidates = append(candidates, volume)
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	return slices.MinFunc(candidates, preferredVolume)
}

// preferredVolume orders a reserved volume first, and then the smaller.
func preferredVolume(a, b *corev1.PersistentVolume) int {
	if reserved := a.Spec.ClaimRef != nil; reserved != (b.Spec.ClaimRef != nil) {
		if reserved {
			return -1
		}
		return 1
	}
	return cmp.Or(a.Spec.Capacity.Storage().Cmp(*b.Spec.Capacity.Storage()), cmp.Compare(a.Name, b.Name))
}

func isReservedFor(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	r := volume.Spec.ClaimRef
	return r != nil && r.Namespace == claim.Namespace && r.Name == claim.Name && (r.UID == "" || r.UID == claim.UID)
}

func fits(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	return !isTerminating(volume) && volume.Spec.StorageClassName == className(claim) &&
		ptr.Equal(volume.Spec.VolumeMode, claim.Spec.VolumeMode) &&
		volume.Spec.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) >= 0 &&
		(claim.Spec.Selector == nil || matches(claim.Spec.Selector, volume.Labels)) &&
		!slices.ContainsFunc(claim.Spec.AccessModes, func(mode corev1.PersistentVolumeAccessMode) bool {
			return !slices.Contains(volume.Spec.AccessModes, mode)
		})
}

// isWithinReach says whether the node that a claim waits for, if it waits, can use a volume.
func (c volumes) isWithinReach(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	if !c.awaitsConsumer(claim) {
		return true
	}
	node, ok := get[*corev1.Node](c.cache, key{resource: c.kinds.node, name: claim.Annotations[selectedNodeAnnotation]})
	return ok && (volume.Spec.NodeAffinity == nil || selectsNode(volume.Spec.NodeAffinity.Required, node))
}
