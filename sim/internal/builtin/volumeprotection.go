package builtin

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

const (
	claimProtection  = "kubernetes.io/pvc-protection"
	volumeProtection = "kubernetes.io/pv-protection"
)

// protection lets a deleted claim go once no Pod uses it, and a deleted volume once it is not bound.
type protection struct{ *Actor }

func newVolumeProtection(a *Actor) controller { return protection{a} }

func (c protection) observe(change *apiserver.Change) {
	switch obj := change.New.(type) {
	case *corev1.PersistentVolumeClaim, *corev1.PersistentVolume:
		if isTerminating(obj) {
			c.enqueueChanged(change)
		}
	case *corev1.Pod:
		for _, name := range claimNames(obj) {
			if e := c.cache.entries[key{c.kinds.claim, obj.Namespace, name}]; e != nil && isTerminating(e.obj) {
				c.enqueue(e.key)
			}
		}
	}
}

func (c protection) sync(k key) (err error) {
	if claim, ok := get[*corev1.PersistentVolumeClaim](c.cache, k); ok && isTerminating(claim) && !c.cache.any(usingClaim(k.namespace, k.name), holdsVolumes) {
		_, err = removeFinalizer(c.Actor, k.resource, claim, claimProtection)
	}
	if volume, ok := get[*corev1.PersistentVolume](c.cache, k); ok && isTerminating(volume) && volume.Status.Phase != corev1.VolumeBound {
		_, err = removeFinalizer(c.Actor, k.resource, volume, volumeProtection)
	}
	return err
}

// holdsVolumes is true from a Pod's binding until its kubelet has confirmed its deletion.
func holdsVolumes(e *entry) bool {
	pod := e.obj.(*corev1.Pod)
	return pod.Spec.NodeName != "" && ptr.Deref(pod.DeletionGracePeriodSeconds, 1) != 0
}
