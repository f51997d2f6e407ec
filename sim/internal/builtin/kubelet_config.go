package builtin

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

const containerCreating = "ContainerCreating"

// A need is a ConfigMap or a Secret that a Pod names, with the keys that it must have.
type need struct {
	resource *apiserver.Resource
	name     string
	keys     []string
	optional *bool
}

// wakeHeld queues the Pods that a change may let start.
func (c *kubelet) wakeHeld(change *apiserver.Change) {
	if len(c.held) == 0 || change.Resource != c.kinds.configMap && change.Resource != c.kinds.secret && change.Resource != c.kinds.attachment {
		return
	}
	for _, k := range slices.SortedFunc(maps.Keys(c.held), key.compare) {
		if pod, ok := get[*corev1.Pod](c.cache, k); ok {
			if box := c.sandboxes[pod.UID]; !ptr.Equal(box.obstacle, c.obstacle(pod, box)) {
				c.enqueue(k)
			}
		}
	}
}

func (c *kubelet) canStart(k key, pod *corev1.Pod, box *sandbox) bool {
	if box.obstacle = c.obstacle(pod, box); box.obstacle != nil {
		c.held[k] = true
		return false
	}
	delete(c.held, k)
	return true
}

// obstacle returns what keeps the containers from starting. Volumes are mounted once, and the
// environment is read at every start.
func (c *kubelet) obstacle(pod *corev1.Pod, box *sandbox) *corev1.ContainerStateWaiting {
	if box.state == creating && (c.awaitsAttachment(pod) || c.firstUnmet(pod, c.volumeNeeds) != "") {
		return &corev1.ContainerStateWaiting{Reason: containerCreating}
	}
	if message := c.firstUnmet(pod, c.environmentNeeds); message != "" {
		return &corev1.ContainerStateWaiting{Reason: "CreateContainerConfigError", Message: message}
	}
	return nil
}

// firstUnmet returns the real kubelet's words for the first need that is not met, or "".
func (c *kubelet) firstUnmet(pod *corev1.Pod, needsOf func(*corev1.Pod) []need) string {
	if !c.set.config.enables(kubeletConfig) {
		return ""
	}
	for _, n := range needsOf(pod) {
		if ptr.Deref(n.optional, false) || n.name == rootCAName && !c.set.config.enables(rootCAPublisher) {
			continue
		}
		e := c.cache.entries[key{n.resource, pod.Namespace, n.name}]
		if e == nil {
			return fmt.Sprintf("%s %q not found", strings.ToLower(n.resource.GVK.Kind), n.name)
		}
		if i := slices.IndexFunc(n.keys, func(name string) bool { return !hasKey(e, name) }); i >= 0 {
			return fmt.Sprintf("couldn't find key %s in %s", n.keys[i], e.key)
		}
	}
	return ""
}

func hasKey(e *entry, name string) bool {
	if secret, ok := e.obj.(*corev1.Secret); ok {
		_, has := secret.Data[name]
		return has
	}
	_, text := e.obj.(*corev1.ConfigMap).Data[name]
	_, binary := e.obj.(*corev1.ConfigMap).BinaryData[name]
	return text || binary
}

// volumeNeeds leaves out the volumes that no container mounts, as the real kubelet does.
func (c *kubelet) volumeNeeds(pod *corev1.Pod) (needs []need) {
	add := func(resource *apiserver.Resource, name string, items []corev1.KeyToPath, optional *bool) {
		n := need{resource: resource, name: name, optional: optional}
		for _, item := range items {
			n.keys = append(n.keys, item.Key)
		}
		needs = append(needs, n)
	}
	for _, volume := range filter(pod.Spec.Volumes, func(v corev1.Volume) bool { return isMounted(pod, v.Name) }) {
		if v := volume.ConfigMap; v != nil {
			add(c.kinds.configMap, v.Name, v.Items, v.Optional)
		}
		if v := volume.Secret; v != nil {
			add(c.kinds.secret, v.SecretName, v.Items, v.Optional)
		}
		for _, source := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
			if v := source.ConfigMap; v != nil {
				add(c.kinds.configMap, v.Name, v.Items, v.Optional)
			}
			if v := source.Secret; v != nil {
				add(c.kinds.secret, v.Name, v.Items, v.Optional)
			}
		}
	}
	return needs
}

func isMounted(pod *corev1.Pod, volume string) bool {
	mounts := func(c corev1.Container) bool {
		return slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume })
	}
	return slices.ContainsFunc(pod.Spec.Containers, mounts) || slices.ContainsFunc(pod.Spec.InitContainers, mounts)
}

func (c *kubelet) environmentNeeds(pod *corev1.Pod) (needs []need) {
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, source := range container.EnvFrom {
			if r := source.ConfigMapRef; r != nil {
				needs = append(needs, need{c.kinds.configMap, r.Name, nil, r.Optional})
			}
			if r := source.SecretRef; r != nil {
				needs = append(needs, need{c.kinds.secret, r.Name, nil, r.Optional})
			}
		}
		for _, variable := range container.Env {
			source := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{})
			if r := source.ConfigMapKeyRef; r != nil {
				needs = append(needs, need{c.kinds.configMap, r.Name, []string{r.Key}, r.Optional})
			}
			if r := source.SecretKeyRef; r != nil {
				needs = append(needs, need{c.kinds.secret, r.Name, []string{r.Key}, r.Optional})
			}
		}
	}
	return needs
}
