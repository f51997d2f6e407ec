package builtin

import (
	"fmt"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var deletableHostPath = regexp.MustCompile("/tmp/.+")

func isProvisioned(volume *corev1.PersistentVolume) bool {
	return volume.Annotations[provisionedByAnnotation] != ""
}

// reclaim releases a volume, and then follows its reclaim policy.
func (c volumes) reclaim(volume *corev1.PersistentVolume) (err error) {
	if volume.Status.Phase != corev1.VolumeFailed {
		if volume, err = c.setPhase(volume, corev1.VolumeReleased); err != nil {
			return err
		}
	}
	if volume.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimDelete {
		return nil
	}
	if why := whyUndeletable(volume); why != "" {
		_, err = replaceStatus(c.Actor, c.kinds.volume, volume, func(v *corev1.PersistentVolume) { v.Status.Phase, v.Status.Message = corev1.VolumeFailed, why })
		return err
	}
	if isTerminating(volume) {
		return nil
	}
	return c.delete(c.kinds.volume, volume, metav1.DeleteOptions{})
}

// whyUndeletable returns "" for a volume that a storage driver or the real controller can delete.
func whyUndeletable(volume *corev1.PersistentVolume) string {
	switch hostPath := volume.Spec.HostPath; {
	case isProvisioned(volume) || volume.Spec.CSI != nil:
		return ""
	case hostPath == nil:
		return fmt.Sprintf("error getting deleter volume plugin for volume %q: no deletable volume plugin matched", volume.Name)
	case !deletableHostPath.MatchString(hostPath.Path):
		return "host_path deleter only supports /tmp/.+ but received provided " + hostPath.Path
	}
	return ""
}

// unbind frees a volume. One that a user reserved stays reserved.
func (c volumes) unbind(volume *corev1.PersistentVolume) error {
	volume, err := update(c.Actor, c.kinds.volume, volume, func(v *corev1.PersistentVolume) {
		if v.Spec.ClaimRef.UID = ""; v.Annotations[boundByUsAnnotation] != "" {
			v.Spec.ClaimRef = nil
			delete(v.Annotations, boundByUsAnnotation)
		}
	})
	if err == nil {
		_, err = c.setPhase(volume, corev1.VolumeAvailable)
	}
	return err
}
