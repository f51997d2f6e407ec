package check

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A life is a Pod as it last was, with the changes that made it, and that began its deletion or are nil.
type life struct {
	*corev1.Pod
	born, doomed *trace.Change
	gone         bool
}

// livesIn returns that of every Pod in a history, the oldest first.
func livesIn(history []*trace.Change) (lives []*life) {
	current := map[trace.Ref]*life{}
	for _, c := range history {
		pod, ok := c.Latest().(*corev1.Pod)
		if !ok {
			continue
		}
		if current[c.Object] == nil || c.Old == nil {
			current[c.Object] = &life{born: c}
			lives = append(lives, current[c.Object])
		}
		l := current[c.Object]
		if l.Pod, l.gone = pod, c.New == nil; startsDeletion(c) {
			l.doomed = c
		}
	}
	return lives
}

func (l *life) running() bool { return l.doomed == nil && l.Status.Phase == corev1.PodRunning }

// stuck reports whether a Pod has neither got ready nor ended.
func (l *life) stuck() bool {
	return l.doomed == nil && l.Status.Phase != corev1.PodSucceeded && l.Status.Phase != corev1.PodFailed && !isReady(l.Pod)
}

// isReady holds for no Pod that is being deleted, since Services drop that at once.
func isReady(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && kinds.IsPodReady(pod)
}

// uses reports whether a Pod mounts a claim, a ConfigMap or a Secret, or has variables from it.
func (l *life) uses(object trace.Ref) bool {
	found := false
	see := func(kind, name string) { found = found || kind == object.Kind && name == object.Name }
	for _, v := range l.Spec.Volumes {
		seeVolume(v.VolumeSource, see)
	}
	for _, c := range l.Spec.Containers {
		seeVariables(c, see)
	}
	return found && object.Group == "" && object.Namespace == l.Namespace
}

func seeVolume(v corev1.VolumeSource, see func(kind, name string)) {
	switch {
	case v.PersistentVolumeClaim != nil:
		see("PersistentVolumeClaim", v.PersistentVolumeClaim.ClaimName)
	case v.ConfigMap != nil:
		see("ConfigMap", v.ConfigMap.Name)
	case v.Secret != nil:
		see("Secret", v.Secret.SecretName)
	case v.Projected != nil:
		for _, source := range v.Projected.Sources {
			if source.ConfigMap != nil {
				see("ConfigMap", source.ConfigMap.Name)
			}
			if source.Secret != nil {
				see("Secret", source.Secret.Name)
			}
		}
	}
}

func seeVariables(c corev1.Container, see func(kind, name string)) {
	for _, from := range c.EnvFrom {
		if from.ConfigMapRef != nil {
			see("ConfigMap", from.ConfigMapRef.Name)
		}
		if from.SecretRef != nil {
			see("Secret", from.SecretRef.Name)
		}
	}
	for _, variable := range c.Env {
		switch from := variable.ValueFrom; {
		case from == nil:
		case from.ConfigMapKeyRef != nil:
			see("ConfigMap", from.ConfigMapKeyRef.Name)
		case from.SecretKeyRef != nil:
			see("Secret", from.SecretKeyRef.Name)
		}
	}
}
