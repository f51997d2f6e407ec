package builtin

import corev1 "k8s.io/api/core/v1"

// Selects reports whether a Pod fits the behavior's selecting fields.
func (b *PodBehavior) Selects(pod *corev1.Pod) bool { return b.matches(pod) }
