package builtin

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

const (
	claimProtection  = "kubernetes.io/pvc-protection"
	volumeProtection = "kubernetes.io/pv-protection"
)

// protection lets a deleted claim go once no Pod uses it, and a deleted volume once it is not bound.
// It puts back a finalizer that was taken off before the deletion.
type protection struct{ *Actor }

func newVolumeProtection(a *Actor) controller { return protection{a} }

func (c protection) observe(change *apiserver.Change) {
	switch obj := change.New.(type) {
	case *corev1.PersistentVolumeClaim, *corev1.PersistentVolume:
		if isTerminating(obj) || !hasFinalizer(obj, protectionOf(obj)) {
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

func protectionOf(obj kinds.Object) string {
	if _, ok := obj.(*corev1.PersistentVolume); ok {
		return volumeProtection
	}
	return claimProtection
}

func (c protection) sync(k key) (err error) {
	switch e := c.cache.entries[k]; {
	case e == nil:
	case !isTerminating(e.obj):
		_, err = addFinalizer(c.Actor, k.resource, e.obj, protectionOf(e.obj))
	case !c.isInUse(e):
		_, err = removeFinalizer(c.Actor, k.resource, e.obj, protectionOf(e.obj))
	}
	return err
}

func (c protection) isInUse(e *entry) bool {
	if volume, ok := e.obj.(*corev1.PersistentVolume); ok {
		return volume.Status.Phase == corev1.VolumeBound
	}
	return c.cache.any(usingClaim(e.namespace, e.name), holdsVolumes)
}

// holdsVolumes is true from a Pod's binding until it is gone, even if it has ended or stopped.
func holdsVolumes(e *entry) bool { return e.obj.(*corev1.Pod).Spec.NodeName != "" }
