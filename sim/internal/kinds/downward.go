package kinds

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// downwardField is the rule for the fields of a Pod that its containers may ask for.
func downwardField(path string) []string {
	switch name, _, _ := strings.Cut(path, "['"); name {
	case "metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations", "spec.host",
		"spec.nodeName", "spec.serviceAccountName", "status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs":
		return nil
	}
	return []string{"error converting fieldPath: field label not supported: " + path}
}

func (c *check) downwardResource(path *field.Path, ref *corev1.ResourceFieldSelector) {
	at := path.Child("resourceFieldRef", "resource")
	if c.requiredText(at, ref.Resource); ref.Resource != "" && !strings.Contains(ref.Resource, "."+corev1.ResourceHugePagesPrefix) {
		oneOf(c, at, ref.Resource, "limits.cpu", "limits.ephemeral-storage", "limits.memory", "requests.cpu", "requests.ephemeral-storage", "requests.memory")
	}
}

// downwardFiles blames the volume for all its files, as the real server does.
func (c *check) downwardFiles(path *field.Path, files []corev1.DownwardAPIVolumeFile) {
	for _, file := range files {
		c.requiredText(path.Child("path"), file.Path, relativePath, noBacksteps)
		c.fileMode(path.Child("mode"), file.Mode)
		switch {
		case file.FieldRef != nil && file.ResourceFieldRef != nil:
			c.invalid(path, "resource", "fieldRef and resourceFieldRef can not be specified simultaneously")
		case file.FieldRef != nil:
			c.requiredText(path.Child("fieldRef", "fieldPath"), file.FieldRef.FieldPath, downwardField, metadataOnly)
		case file.ResourceFieldRef != nil:
			c.requiredText(path.Child("resourceFieldRef", "containerName"), file.ResourceFieldRef.ContainerName)
			if file.ResourceFieldRef.ContainerName != "" {
				c.downwardResource(path, file.ResourceFieldRef)
			}
		default:
			c.required(path, "one of fieldRef and resourceFieldRef is required")
		}
	}
}

func metadataOnly(path string) []string {
	if !strings.HasPrefix(path, "metadata.") {
		return []string{"a volume can hold only the Pod's metadata"}
	}
	return nil
}
