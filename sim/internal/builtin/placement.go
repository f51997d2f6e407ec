package builtin

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// wantsNode says whether a Pod's node selector and required node affinity allow a node.
func wantsNode(spec *corev1.PodSpec, node *corev1.Node) bool {
	wanted, _ := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: corev1.PodSpec{NodeSelector: spec.NodeSelector, Affinity: spec.Affinity}}).Match(node)
	return wanted
}

// reaches says whether a node can use a volume.
func reaches(node *corev1.Node, volume *corev1.PersistentVolume) bool {
	affinity := volume.Spec.NodeAffinity
	if affinity == nil || affinity.Required == nil {
		return true
	}
	selected, _ := nodeaffinity.NewLazyErrorNodeSelector(affinity.Required).Match(node)
	return selected
}

// repels says whether a node has a taint with one of the effects that no toleration covers.
func repels(node *corev1.Node, tolerations []corev1.Toleration, effects ...corev1.TaintEffect) bool {
	return len(untolerated(node, tolerations, effects...)) > 0
}

func untolerated(node *corev1.Node, tolerations []corev1.Toleration, effects ...corev1.TaintEffect) []corev1.Taint {
	return slices.DeleteFunc(stateTaints(node), func(taint corev1.Taint) bool {
		return !slices.Contains(effects, taint.Effect) || slices.ContainsFunc(tolerations, func(t corev1.Toleration) bool { return tolerates(t, taint) })
	})
}

func tolerates(t corev1.Toleration, taint corev1.Taint) bool {
	return (t.Effect == "" || t.Effect == taint.Effect) && (t.Key == "" || t.Key == taint.Key) &&
		(t.Operator == corev1.TolerationOpExists || t.Value == taint.Value)
}

// admits says whether a new Pod may be placed on a node.
func admits(node *corev1.Node, spec *corev1.PodSpec) bool {
	return wantsNode(spec, node) && !repels(node, spec.Tolerations, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute)
}
