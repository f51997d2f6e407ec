package kinds

import (
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

var storageClass = define(definition[*storagev1.StorageClass]{
	version: storagev1.SchemeGroupVersion, resource: "storageclasses", shortNames: []string{"sc"}, clusterScoped: true,
	defaults: func(s *storagev1.StorageClass) {
		fillPointer(&s.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete)
		fillPointer(&s.VolumeBindingMode, storagev1.VolumeBindingImmediate)
	},
	validate: func(s *storagev1.StorageClass, c *check) {
		c.requiredText(field.NewPath("provisioner"), strings.ToLower(s.Provisioner), validation.IsQualifiedName)
		c.topologies(s.AllowedTopologies)
		oneOf(c, field.NewPath("reclaimPolicy"), *s.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete, corev1.PersistentVolumeReclaimRetain)
		oneOf(c, field.NewPath("volumeBindingMode"), *s.VolumeBindingMode, storagev1.VolumeBindingImmediate, storagev1.VolumeBindingWaitForFirstConsumer)
	},
	validateUpdate: validateStorageClassUpdate,
	deletion:       Deletion{ReturnsObject: true},
	columns: []column[*storagev1.StorageClass]{
		storageClassName(),
		text("Provisioner", func(s *storagev1.StorageClass) string { return s.Provisioner }),
		text("ReclaimPolicy", func(s *storagev1.StorageClass) string { return string(*s.ReclaimPolicy) }),
		text("VolumeBindingMode", func(s *storagev1.StorageClass) string { return string(*s.VolumeBindingMode) }),
		flag("AllowVolumeExpansion", func(s *storagev1.StorageClass) bool { return ptr.Deref(s.AllowVolumeExpansion, false) }),
		ageColumn[*storagev1.StorageClass](),
	},
})

func (c *check) topologies(terms []corev1.TopologySelectorTerm) {
	for i, term := range terms {
		for j, requirement := range term.MatchLabelExpressions {
			at := field.NewPath("allowedTopologies").Index(i).Child("matchLabelExpressions").Index(j)
			if c.invalid(at.Child("key"), requirement.Key, validation.IsQualifiedName(requirement.Key)...); len(requirement.Values) == 0 {
				c.required(at.Child("values"), "")
			}
		}
	}
}

func validateStorageClassUpdate(s, old *storagev1.StorageClass, c *check) {
	forbid := func(name string, changed bool) {
		if changed {
			c.forbidden(field.NewPath(name), "updates to "+name+" are forbidden.")
		}
	}
	forbid("parameters", !maps.Equal(s.Parameters, old.Parameters))
	forbid("provisioner", s.Provisioner != old.Provisioner)
	forbid("reclaimPolicy", *s.ReclaimPolicy != *old.ReclaimPolicy)
	immutable(c, field.NewPath("volumeBindingMode"), s.VolumeBindingMode, old.VolumeBindingMode)
}

func isDefaultStorageClass(obj Object) bool {
	annotations := obj.GetAnnotations()
	return annotations["storageclass.kubernetes.io/is-default-class"] == "true" ||
		annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true"
}

func storageClassName() column[*storagev1.StorageClass] {
	c := nameColumn[*storagev1.StorageClass]()
	c.cell = func(s *storagev1.StorageClass) any {
		if isDefaultStorageClass(s) {
			return s.Name + " (default)"
		}
		return s.Name
	}
	return c
}
