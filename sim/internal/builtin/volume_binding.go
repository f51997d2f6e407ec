package builtin

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

func provisionedName(claim *corev1.PersistentVolumeClaim) string { return "pvc-" + string(claim.UID) }

func (c volumes) provision(claim *corev1.PersistentVolumeClaim) error {
	if claim.Spec.StorageClassName == nil && className(claim) == "" {
		return c.assignDefaultClass(claim)
	}
	class, ok := c.classOf(claim)
	if !ok || class.Provisioner == noProvisioner || c.awaitsConsumer(claim) && claim.Annotations[selectedNodeAnnotation] == "" {
		return nil
	}
	volume, err := create(c.Actor, c.kinds.volume, c.newVolume(claim, class))
	if err != nil {
		return err
	}
	return c.bind(claim, volume)
}

// assignDefaultClass serves a claim that was made while the cluster had no default class.
func (c volumes) assignDefaultClass(claim *corev1.PersistentVolumeClaim) error {
	for _, class := range list[*storagev1.StorageClass](c.cache, allOf(c.kinds.storageClass)) {
		if class.Annotations[defaultClassAnnotation] == "true" {
			claim, err := update(c.Actor, c.kinds.claim, claim, func(claim *corev1.PersistentVolumeClaim) {
				claim.Spec.StorageClassName = ptr.To(class.Name)
			})
			if err != nil {
				return err
			}
			return c.syncClaim(claim)
		}
	}
	return nil
}

func (c volumes) newVolume(claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass) *corev1.PersistentVolume {
	claim = claim.DeepCopy()
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: provisionedName(claim), Annotations: map[string]string{provisionedByAnnotation: class.Provisioner}},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:                      corev1.ResourceList{corev1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()},
			PersistentVolumeSource:        c.newSource(provisionedName(claim), class.Provisioner),
			AccessModes:                   claim.Spec.AccessModes,
			ClaimRef:                      claimReference(claim),
			PersistentVolumeReclaimPolicy: ptr.Deref(class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete),
			StorageClassName:              class.Name,
			VolumeMode:                    claim.Spec.VolumeMode,
		},
	}
}

// newSource returns a source that needs attaching, if volumes are attached and the provisioner's name is that of a CSI driver.
func (c volumes) newSource(name, provisioner string) corev1.PersistentVolumeSource {
	if c.set.config.enables(volumeAttachment) && !strings.Contains(provisioner, "/") {
		return corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: provisioner, VolumeHandle: name}}
	}
	return corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/volumes/" + name}}
}

func claimReference(claim *corev1.PersistentVolumeClaim) *corev1.ObjectReference {
	return &corev1.ObjectReference{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID}
}

// bind makes whichever of the four writes of a binding are still missing, and grows the volume to the claim's request.
func (c volumes) bind(claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume) (err error) {
	if volume, err = c.dedicate(volume, claim); err != nil {
		return err
	}
	if volume, err = c.setPhase(volume, corev1.VolumeBound); err != nil {
		return err
	}
	if claim, err = c.pointAt(claim, volume); err != nil {
		return err
	}
	if claim.Status.Phase != corev1.ClaimBound || !equality.Semantic.DeepEqual(claim.Status.Capacity, volume.Spec.Capacity) {
		_, err = replaceStatus(c.Actor, c.kinds.claim, claim, func(claim *corev1.PersistentVolumeClaim) {
			claim.Status.Phase, claim.Status.Capacity = corev1.ClaimBound, volume.Spec.Capacity.DeepCopy()
			claim.Status.AccessModes = slices.Clone(volume.Spec.AccessModes)
		})
	}
	return err
}

func (c volumes) dedicate(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) (*corev1.PersistentVolume, error) {
	request := claim.Spec.Resources.Requests.Storage()
	class, classed := c.classOf(claim)
	grow := classed && ptr.Deref(class.AllowVolumeExpansion, false) && claim.Status.Phase == corev1.ClaimBound && request.Cmp(*volume.Spec.Capacity.Storage()) > 0
	if !grow && volume.Spec.ClaimRef != nil && volume.Spec.ClaimRef.UID == claim.UID {
		return volume, nil
	}
	return update(c.Actor, c.kinds.volume, volume, func(v *corev1.PersistentVolume) {
		if v.Spec.ClaimRef == nil {
			v.Annotations = withEntry(v.Annotations, boundByUsAnnotation, "yes")
		}
		if v.Spec.ClaimRef = claimReference(claim); grow {
			v.Spec.Capacity[corev1.ResourceStorage] = request.DeepCopy()
		}
	})
}

func (c volumes) pointAt(claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume) (*corev1.PersistentVolumeClaim, error) {
	if claim.Spec.VolumeName != "" && claim.Annotations[boundAnnotation] != "" {
		return claim, nil
	}
	return update(c.Actor, c.kinds.claim, claim, func(claim *corev1.PersistentVolumeClaim) {
		claim.Annotations = withEntry(claim.Annotations, boundAnnotation, "yes")
		if claim.Spec.VolumeName == "" {
			claim.Spec.VolumeName, claim.Annotations[boundByUsAnnotation] = volume.Name, "yes"
		}
		if volume.Name == provisionedName(claim) {
			claim.Annotations[provisionerAnnotation] = volume.Annotations[provisionedByAnnotation]
			claim.Annotations["volume.beta.kubernetes.io/storage-provisioner"] = volume.Annotations[provisionedByAnnotation]
		}
	})
}
