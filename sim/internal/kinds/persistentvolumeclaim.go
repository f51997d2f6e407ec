package kinds

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

type claim = corev1.PersistentVolumeClaim

var persistentVolumeClaim = define(definition[*claim]{
	version: corev1.SchemeGroupVersion, resource: "persistentvolumeclaims", shortNames: []string{"pvc"},
	defaults: defaultClaim,
	prepareCreate: func(p *claim) {
		p.Status.Phase = corev1.ClaimPending
		alignDataSources(&p.Spec)
	},
	prepareUpdate:  func(p, _ *claim) { alignDataSources(&p.Spec) },
	validate:       func(p *claim, c *check) { c.claimSpec(specPath, &p.Spec) },
	validateUpdate: validateClaimUpdate,
	status:         &subresource[*claim]{},
	deletion:       Deletion{ReturnsObject: true},
	columns: nameAndAge(
		text("Status", func(p *claim) string { return phaseOrTerminating(p, p.Status.Phase) }),
		text("Volume", func(p *claim) string { return p.Spec.VolumeName }),
		text("Capacity", func(p *claim) string { return ifBound(p, p.Status.Capacity.Storage().String()) }),
		text("Access Modes", func(p *claim) string { return ifBound(p, accessModesText(p.Status.AccessModes)) }),
		text("StorageClass", claimClass),
		text("VolumeAttributesClass", func(p *claim) string { return ptr.Deref(p.Spec.VolumeAttributesClassName, unset) }),
		wide(text("VolumeMode", func(p *claim) string { return string(*p.Spec.VolumeMode) })),
	),
})

func defaultClaim(p *claim) {
	fill(&p.Status.Phase, corev1.ClaimPending)
	roundToMilli(p.Status.Capacity)
	defaultClaimSpec(&p.Spec)
}

func defaultClaimSpec(spec *corev1.PersistentVolumeClaimSpec) {
	fillPointer(&spec.VolumeMode, corev1.PersistentVolumeFilesystem)
	roundToMilli(spec.Resources.Limits, spec.Resources.Requests)
}

// alignDataSources copies whichever of dataSource and dataSourceRef is set to the other.
func alignDataSources(spec *corev1.PersistentVolumeClaimSpec) {
	if source := spec.DataSource; source != nil {
		fillPointer(&spec.DataSourceRef, corev1.TypedObjectReference{APIGroup: source.APIGroup, Kind: source.Kind, Name: source.Name})
	} else if ref := spec.DataSourceRef; ref != nil && ptr.Deref(ref.Namespace, "") == "" {
		spec.DataSource = &corev1.TypedLocalObjectReference{APIGroup: ref.APIGroup, Kind: ref.Kind, Name: ref.Name}
	}
}

func (c *check) claimSpec(path *field.Path, spec *corev1.PersistentVolumeClaimSpec) {
	c.accessModes(path.Child("accessModes"), spec.AccessModes)
	c.selector(path.Child("selector"), spec.Selector)
	at := path.Child("resources").Key(string(corev1.ResourceStorage))
	if size, ok := spec.Resources.Requests[corev1.ResourceStorage]; !ok {
		c.required(at, "")
	} else if size.Sign() <= 0 {
		c.invalid(at, size.String(), "must be greater than zero")
	}
	c.optionalText(path.Child("storageClassName"), ptr.Deref(spec.StorageClassName, ""), validation.IsDNS1123Subdomain)
	if source := spec.DataSource; source != nil {
		c.requiredText(path.Child("dataSource", "name"), source.Name)
		c.requiredText(path.Child("dataSource", "kind"), source.Kind)
	}
	c.optionalText(path.Child("volumeAttributesClassName"), ptr.Deref(spec.VolumeAttributesClassName, ""), validation.IsDNS1123Subdomain)
	oneOf(c, path.Child("volumeMode"), *spec.VolumeMode, corev1.PersistentVolumeBlock, corev1.PersistentVolumeFilesystem)
}

func (c *check) accessModes(path *field.Path, modes []corev1.PersistentVolumeAccessMode) {
	if len(modes) == 0 {
		c.required(path, "at least 1 access mode is required")
	}
	for _, mode := range modes {
		oneOf(c, path, mode, corev1.ReadOnlyMany, corev1.ReadWriteMany, corev1.ReadWriteOnce, corev1.ReadWriteOncePod)
	}
	if len(modes) > 1 && slices.Contains(modes, corev1.ReadWriteOncePod) {
		c.forbidden(path, "may not use ReadWriteOncePod with other access modes")
	}
}

func validateClaimUpdate(p, old *claim, c *check) {
	if !same(withoutClaimChanges(p, old), &old.Spec) {
		c.forbidden(specPath, "spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims")
	}
	// A request may be lowered again as long as the volume has not grown to it.
	size := p.Spec.Resources.Requests.Storage()
	if size.Cmp(*old.Spec.Resources.Requests.Storage()) < 0 && size.Cmp(*old.Status.Capacity.Storage()) <= 0 {
		c.forbidden(specPath.Child("resources", "requests", "storage"), "field can not be less than status.capacity")
	}
}

// withoutClaimChanges returns a copy of p's spec in which all that an update may change is as in old.
func withoutClaimChanges(p, old *claim) *corev1.PersistentVolumeClaimSpec {
	rest := p.Spec.DeepCopy()
	if old.Spec.VolumeName == "" {
		rest.VolumeName = ""
	}
	if old.Spec.StorageClassName == nil {
		rest.StorageClassName = nil
	}
	if old.Status.Phase == corev1.ClaimBound {
		put(&rest.Resources.Requests, corev1.ResourceStorage, old.Spec.Resources.Requests[corev1.ResourceStorage])
		rest.VolumeAttributesClassName = old.Spec.VolumeAttributesClassName
	}
	return rest
}

func claimClass(p *claim) string {
	return cmp.Or(p.Annotations[corev1.BetaStorageClassAnnotation], ptr.Deref(p.Spec.StorageClassName, ""))
}

func phaseOrTerminating[P ~string](obj Object, phase P) string {
	if obj.GetDeletionTimestamp() != nil {
		return "Terminating"
	}
	return string(phase)
}

func ifBound(p *claim, text string) string {
	if p.Spec.VolumeName == "" {
		return ""
	}
	return text
}

func accessModesText(modes []corev1.PersistentVolumeAccessMode) string {
	var texts []string
	for i, mode := range []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce, corev1.ReadOnlyMany, corev1.ReadWriteMany, corev1.ReadWriteOncePod} {
		if slices.Contains(modes, mode) {
			texts = append(texts, []string{"RWO", "ROX", "RWX", "RWOP"}[i])
		}
	}
	return strings.Join(texts, ",")
}
