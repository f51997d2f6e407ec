package kinds

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func validatePodUpdate(pod, old *corev1.Pod, c *check) {
	if same(&pod.Spec, &old.Spec) {
		return
	}
	if !c.sameLength("containers", pod.Spec.Containers, old.Spec.Containers) ||
		!c.sameLength("initContainers", pod.Spec.InitContainers, old.Spec.InitContainers) {
		return
	}
	c.deadlineOnlyShrinks(pod.Spec.ActiveDeadlineSeconds, old.Spec.ActiveDeadlineSeconds)
	c.tolerationsOnlyGrow(pod.Spec.Tolerations, old.Spec.Tolerations)
	c.gatesOnlyGo(pod.Spec.SchedulingGates, old.Spec.SchedulingGates)
	if !same(withoutMutableChanges(&pod.Spec, &old.Spec), &old.Spec) {
		c.forbidden(specPath, "pod updates may not change fields other than `spec.containers[*].image`,`spec.initContainers[*].image`,"+
			"`spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing tolerations),"+
			"`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)")
	}
}

func (c *check) sameLength(name string, containers, old []corev1.Container) bool {
	if len(containers) != len(old) {
		c.forbidden(specPath.Child(name), "pod updates may not add or remove containers")
	}
	return len(containers) == len(old)
}

func (c *check) deadlineOnlyShrinks(seconds, old *int64) {
	switch path := specPath.Child("activeDeadlineSeconds"); {
	case old == nil:
	case seconds == nil:
		c.invalid(path, seconds, "must not update from a positive integer to nil value")
	case *seconds > *old:
		c.invalid(path, *seconds, "must be less than or equal to previous value")
	}
}

func (c *check) tolerationsOnlyGrow(tolerations, old []corev1.Toleration) {
	for i := range old {
		if !slices.ContainsFunc(tolerations, func(t corev1.Toleration) bool { return t.MatchToleration(&old[i]) }) {
			c.forbidden(specPath.Child("tolerations"), "existing toleration can not be modified except its tolerationSeconds")
			return
		}
	}
}

func (c *check) gatesOnlyGo(gates, old []corev1.PodSchedulingGate) {
	for i, gate := range gates {
		if !slices.Contains(old, gate) {
			c.forbidden(specPath.Child("schedulingGates").Index(i).Child("name"),
				"only deletion is allowed, but found new scheduling gate '"+gate.Name+"'")
		}
	}
}

// withoutMutableChanges returns a copy of spec in which all that an update may change is as in old.
func withoutMutableChanges(spec, old *corev1.PodSpec) *corev1.PodSpec {
	rest := spec.DeepCopy()
	pairContainers(rest, old, func(c, old *corev1.Container) { c.Image = old.Image })
	rest.ActiveDeadlineSeconds, rest.Tolerations, rest.SchedulingGates = old.ActiveDeadlineSeconds, old.Tolerations, old.SchedulingGates
	if len(old.SchedulingGates) > 0 {
		rest.NodeSelector = old.NodeSelector
		restoreNodeAffinity(rest, old)
	}
	return rest
}

func restoreNodeAffinity(spec, old *corev1.PodSpec) {
	others := func(a *corev1.Affinity) corev1.Affinity {
		if a == nil {
			return corev1.Affinity{}
		}
		return corev1.Affinity{PodAffinity: a.PodAffinity, PodAntiAffinity: a.PodAntiAffinity}
	}
	if same(others(spec.Affinity), others(old.Affinity)) {
		spec.Affinity = old.Affinity
	}
}

// pairContainers visits the containers that hold the same place in both specs.
func pairContainers(a, b *corev1.PodSpec, visit func(a, b *corev1.Container)) {
	for i := range min(len(a.InitContainers), len(b.InitContainers)) {
		visit(&a.InitContainers[i], &b.InitContainers[i])
	}
	for i := range min(len(a.Containers), len(b.Containers)) {
		visit(&a.Containers[i], &b.Containers[i])
	}
}

// keepOnlySpec makes pod a copy of old with the given spec, for subresources that change nothing else.
func keepOnlySpec(pod, old *corev1.Pod, spec *corev1.PodSpec) {
	managedFields, uid, grace := pod.ManagedFields, pod.UID, pod.DeletionGracePeriodSeconds
	pod.ObjectMeta, pod.Spec, pod.Status = old.ObjectMeta, *spec, old.Status
	pod.ManagedFields, pod.UID, pod.DeletionGracePeriodSeconds = managedFields, uid, grace
	if !same(spec, &old.Spec) {
		pod.Generation++
	}
}

var ephemeralContainers = subresource[*corev1.Pod]{
	name: "ephemeralcontainers",
	prepare: func(pod, old *corev1.Pod) {
		spec := old.Spec
		spec.EphemeralContainers = pod.Spec.EphemeralContainers
		keepOnlySpec(pod, old, &spec)
	},
	validate: func(pod, old *corev1.Pod, c *check) {
		validatePod(pod, c)
		for _, was := range old.Spec.EphemeralContainers {
			if !slices.ContainsFunc(pod.Spec.EphemeralContainers, func(is corev1.EphemeralContainer) bool { return same(is, was) }) {
				c.forbidden(specPath.Child("ephemeralContainers"), "existing ephemeral containers \""+was.Name+"\" may not be changed or removed")
			}
		}
	},
}

var resize = subresource[*corev1.Pod]{
	name:   "resize",
	resets: []string{"status"},
	prepare: func(pod, old *corev1.Pod) {
		spec := old.Spec.DeepCopy()
		pairContainers(spec, &pod.Spec, func(c, asked *corev1.Container) {
			c.Resources, c.ResizePolicy = asked.Resources, asked.ResizePolicy
		})
		keepOnlySpec(pod, old, spec)
	},
	validate: func(pod, old *corev1.Pod, c *check) {
		validatePod(pod, c)
		if was := qosClass(&old.Spec); qosClass(&pod.Spec) != was {
			c.add(field.Invalid(specPath, was, "Pod QOS Class may not change as a result of resizing"))
		}
	},
}
