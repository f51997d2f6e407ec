package kinds

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

var persistentVolume = define(definition[*corev1.PersistentVolume]{
	version: corev1.SchemeGroupVersion, resource: "persistentvolumes", shortNames: []string{"pv"}, clusterScoped: true,
	defaults: defaultPersistentVolume,
	prepareCreate: func(v *corev1.PersistentVolume) {
		v.Status = corev1.PersistentVolumeStatus{Phase: corev1.VolumePending, LastPhaseTransitionTime: ptr.To(now())}
	},
	validate:       validatePersistentVolume,
	validateUpdate: validatePersistentVolumeUpdate,
	status:         &subresource[*corev1.PersistentVolume]{prepare: stampPhaseTransition},
	deletion:       Deletion{ReturnsObject: true},
	columns: nameAndAge(
		text("Capacity", func(v *corev1.PersistentVolume) string { return v.Spec.Capacity.Storage().String() }),
		text("Access Modes", func(v *corev1.PersistentVolume) string { return accessModesText(v.Spec.AccessModes) }),
		text("Reclaim Policy", func(v *corev1.PersistentVolume) string { return string(v.Spec.PersistentVolumeReclaimPolicy) }),
		text("Status", func(v *corev1.PersistentVolume) string { return phaseOrTerminating(v, v.Status.Phase) }),
		text("Claim", claimOfVolume),
		text("StorageClass", func(v *corev1.PersistentVolume) string { return v.Spec.StorageClassName }),
		text("VolumeAttributesClass", func(v *corev1.PersistentVolume) string { return ptr.Deref(v.Spec.VolumeAttributesClassName, unset) }),
		text("Reason", func(v *corev1.PersistentVolume) string { return v.Status.Reason }),
		wide(text("VolumeMode", func(v *corev1.PersistentVolume) string { return string(*v.Spec.VolumeMode) })),
	),
})

func defaultPersistentVolume(v *corev1.PersistentVolume) {
	fill(&v.Status.Phase, corev1.VolumePending)
	fill(&v.Spec.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimRetain)
	fillPointer(&v.Spec.VolumeMode, corev1.PersistentVolumeFilesystem)
	roundToMilli(v.Spec.Capacity)
	if v.Spec.HostPath != nil {
		fillPointer(&v.Spec.HostPath.Type, corev1.HostPathUnset)
	}
}

// stampPhaseTransition keeps lastPhaseTransitionTime true for clients that do not set it.
func stampPhaseTransition(v, old *corev1.PersistentVolume) {
	stamp := &v.Status.LastPhaseTransitionTime
	fill(stamp, old.Status.LastPhaseTransitionTime)
	if v.Status.Phase != old.Status.Phase && (*stamp).Equal(old.Status.LastPhaseTransitionTime) {
		*stamp = ptr.To(now())
	}
}

func validatePersistentVolume(v *corev1.PersistentVolume, c *check) {
	spec := &v.Spec
	c.accessModes(specPath.Child("accessModes"), spec.AccessModes)
	if len(spec.Capacity) == 0 {
		c.required(specPath.Child("capacity"), "")
	} else if _, ok := spec.Capacity[corev1.ResourceStorage]; !ok || len(spec.Capacity) > 1 {
		c.add(field.NotSupported(specPath.Child("capacity"), spec.Capacity, []corev1.ResourceName{corev1.ResourceStorage}))
	}
	c.optionalText(specPath.Child("storageClassName"), spec.StorageClassName, validation.IsDNS1123Subdomain)
	oneOf(c, specPath.Child("volumeMode"), *spec.VolumeMode, corev1.PersistentVolumeBlock, corev1.PersistentVolumeFilesystem)
	if spec.NodeAffinity != nil && spec.NodeAffinity.Required != nil {
		c.nodeTerms(specPath.Child("nodeAffinity", "required", "nodeSelectorTerms"), spec.NodeAffinity.Required.NodeSelectorTerms)
	}
	if spec.VolumeAttributesClassName != nil && spec.CSI == nil {
		c.required(specPath.Child("csi"), "has to be specified when using volumeAttributesClassName")
	}
	oneOf(c, specPath.Child("persistentVolumeReclaimPolicy"), spec.PersistentVolumeReclaimPolicy,
		corev1.PersistentVolumeReclaimDelete, corev1.PersistentVolumeReclaimRecycle, corev1.PersistentVolumeReclaimRetain)
	c.persistentSource(spec)
}

func (c *check) persistentSource(spec *corev1.PersistentVolumeSpec) {
	switch sources := membersSet(&spec.PersistentVolumeSource); {
	case sources == 0:
		c.required(specPath, "must specify a volume type")
	case sources > 1 && spec.FlexVolume == nil:
		c.forbidden(specPath, "may not specify more than 1 volume type")
	case spec.Local != nil && spec.NodeAffinity == nil:
		c.required(specPath.Child("nodeAffinity"), "Local volume requires node affinity")
	default:
		c.requiredSourceFields(specPath, &spec.PersistentVolumeSource)
	}
	if spec.HostPath != nil {
		c.hostPath(specPath.Child("hostPath"), spec.HostPath)
	}
}

func validatePersistentVolumeUpdate(v, old *corev1.PersistentVolume, c *check) {
	if !same(&v.Spec.PersistentVolumeSource, &old.Spec.PersistentVolumeSource) {
		c.forbidden(specPath.Child("persistentvolumesource"), "spec.persistentvolumesource is immutable after creation")
	}
	if old.Spec.NodeAffinity != nil {
		immutable(c, specPath.Child("nodeAffinity"), v.Spec.NodeAffinity, old.Spec.NodeAffinity)
	}
	immutable(c, field.NewPath("volumeMode"), v.Spec.VolumeMode, old.Spec.VolumeMode)
}

func claimOfVolume(v *corev1.PersistentVolume) string {
	if ref := v.Spec.ClaimRef; ref != nil {
		return ref.Namespace + "/" + ref.Name
	}
	return ""
}
