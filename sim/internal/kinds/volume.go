package kinds

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// volumes returns the names that containers may mount.
func (c *check) volumes(path *field.Path, volumes []corev1.Volume) nameSet {
	names := nameSet{}
	for i := range volumes {
		volume, at := &volumes[i], path.Index(i)
		c.volumeSource(at, &volume.VolumeSource)
		c.requiredText(at.Child("name"), volume.Name, validation.IsDNS1123Label)
		names.claim(c, at.Child("name"), volume.Name)
	}
	return names
}

func (c *check) volumeSource(path *field.Path, v *corev1.VolumeSource) {
	switch {
	case membersSet(v) > 1:
		c.forbidden(path, "may not specify more than 1 volume type")
	case v.EmptyDir != nil:
		if limit := v.EmptyDir.SizeLimit; limit != nil && limit.Sign() < 0 {
			c.forbidden(path.Child("emptyDir", "sizeLimit"), "SizeLimit field must be a valid resource quantity")
		}
	case v.PersistentVolumeClaim != nil:
		c.requiredText(path.Child("persistentVolumeClaim", "claimName"), v.PersistentVolumeClaim.ClaimName)
	case v.Secret != nil:
		c.requiredText(path.Child("secret", "secretName"), v.Secret.SecretName)
		c.projectedKeys(path.Child("secret"), v.Secret.DefaultMode, v.Secret.Items)
	case v.ConfigMap != nil:
		c.requiredText(path.Child("configMap", "name"), v.ConfigMap.Name)
		c.projectedKeys(path.Child("configMap"), v.ConfigMap.DefaultMode, v.ConfigMap.Items)
	case v.DownwardAPI != nil:
		c.fileMode(path.Child("downwardAPI", "defaultMode"), v.DownwardAPI.DefaultMode)
		c.downwardFiles(path.Child("downwardAPI"), v.DownwardAPI.Items)
	case v.Projected != nil:
		c.projection(path.Child("projected"), v.Projected)
	case v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil:
		c.claimSpec(path.Child("ephemeral", "volumeClaimTemplate", "spec"), &v.Ephemeral.VolumeClaimTemplate.Spec)
	default:
		c.storageSource(path, v)
	}
}

func (c *check) storageSource(path *field.Path, v *corev1.VolumeSource) {
	c.requiredSourceFields(path, v)
	switch {
	case v.HostPath != nil:
		c.hostPath(path.Child("hostPath"), v.HostPath)
	case v.FC != nil:
		c.fibreChannel(path.Child("fc"), v.FC)
	case v.CSI != nil:
		c.optionalText(path.Child("csi", "driver"), v.CSI.Driver, csiDriverName)
	case v.Ephemeral != nil:
		c.required(path.Child("ephemeral", "volumeClaimTemplate"), "")
	}
}

func (c *check) projection(path *field.Path, projected *corev1.ProjectedVolumeSource) {
	c.projectedKeys(path, projected.DefaultMode, nil)
	for i, source := range projected.Sources {
		switch at := path.Child("sources").Index(i); {
		case source.Secret != nil:
			c.requiredText(at.Child("secret", "name"), source.Secret.Name)
			c.projectedKeys(at.Child("secret"), nil, source.Secret.Items)
		case source.ConfigMap != nil:
			c.requiredText(at.Child("configMap", "name"), source.ConfigMap.Name)
			c.projectedKeys(at.Child("configMap"), nil, source.ConfigMap.Items)
		case source.DownwardAPI != nil:
			c.downwardFiles(at.Child("downwardAPI"), source.DownwardAPI.Items)
		case source.ServiceAccountToken != nil:
			c.requiredText(path.Child("path"), source.ServiceAccountToken.Path)
		}
	}
}

func (c *check) fileMode(path *field.Path, mode *int32) {
	if mode != nil && (*mode < 0 || *mode > 0o777) {
		c.invalid(path, *mode, "must be a number between 0 and 0777 (octal), both inclusive")
	}
}

func (c *check) projectedKeys(path *field.Path, mode *int32, items []corev1.KeyToPath) {
	c.fileMode(path.Child("defaultMode"), mode)
	for i, item := range items {
		at := path.Child("items").Index(i)
		c.requiredText(at.Child("key"), item.Key)
		c.fileMode(at.Child("mode"), item.Mode)
		c.requiredText(at.Child("path"), item.Path, relativePath, noBacksteps)
	}
}

func (c *check) mounts(path *field.Path, mounts []corev1.VolumeMount, volumes nameSet) {
	taken := map[string]bool{}
	for i, mount := range mounts {
		at := path.Index(i)
		c.requiredText(at.Child("name"), mount.Name)
		if !volumes[mount.Name] {
			c.add(field.NotFound(at.Child("name"), mount.Name))
		}
		c.requiredText(at.Child("mountPath"), mount.MountPath)
		if taken[mount.MountPath] {
			c.invalid(at.Child("mountPath"), mount.MountPath, "must be unique")
		}
		taken[mount.MountPath] = true
		nilOrOneOf(c, path.Child("mountPropagation"), mount.MountPropagation,
			corev1.MountPropagationBidirectional, corev1.MountPropagationHostToContainer, corev1.MountPropagationNone)
		nilOrOneOf(c, path.Child("recursiveReadOnly"), mount.RecursiveReadOnly,
			corev1.RecursiveReadOnlyDisabled, corev1.RecursiveReadOnlyEnabled, corev1.RecursiveReadOnlyIfPossible)
		c.optionalText(path.Child("subPath"), mount.SubPath, relativePath, noBacksteps)
	}
}

func relativePath(path string) []string {
	if strings.HasPrefix(path, "/") {
		return []string{"must be a relative path"}
	}
	return nil
}

func noBacksteps(path string) []string {
	if slices.Contains(strings.Split(path, "/"), "..") {
		return []string{"must not contain '..'"}
	}
	return nil
}
