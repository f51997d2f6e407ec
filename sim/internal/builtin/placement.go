package builtin

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// wantsNode says whether a Pod's node selector and required node affinity allow a node.
func wantsNode(spec *corev1.PodSpec, node *corev1.Node) bool {
	if !hasLabels(node.Labels, spec.NodeSelector) {
		return false
	}
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return true
	}
	return selectsNode(spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution, node)
}

// selectsNode is true for a nil selector.
func selectsNode(selector *corev1.NodeSelector, node *corev1.Node) bool {
	return selector == nil || slices.ContainsFunc(selector.NodeSelectorTerms, func(t corev1.NodeSelectorTerm) bool {
		return len(t.MatchExpressions)+len(t.MatchFields) > 0 && meetsAll(t.MatchExpressions, node.Labels) &&
			meetsAll(t.MatchFields, map[string]string{metav1.ObjectNameField: node.Name})
	})
}

func meetsAll(requirements []corev1.NodeSelectorRequirement, set map[string]string) bool {
	return !slices.ContainsFunc(requirements, func(r corev1.NodeSelectorRequirement) bool { return !meets(r, set) })
}

func meets(requirement corev1.NodeSelectorRequirement, set map[string]string) bool {
	value, exists := set[requirement.Key]
	switch requirement.Operator {
	case corev1.NodeSelectorOpIn:
		return exists && slices.Contains(requirement.Values, value)
	case corev1.NodeSelectorOpNotIn:
		return !exists || !slices.Contains(requirement.Values, value)
	case corev1.NodeSelectorOpExists:
		return exists
	case corev1.NodeSelectorOpDoesNotExist:
		return !exists
	case corev1.NodeSelectorOpGt:
		return len(requirement.Values) == 1 && isLess(requirement.Values[0], value)
	case corev1.NodeSelectorOpLt:
		return len(requirement.Values) == 1 && isLess(value, requirement.Values[0])
	}
	return false
}

func isLess(a, b string) bool {
	x, errX := strconv.ParseInt(a, 10, 64)
	y, errY := strconv.ParseInt(b, 10, 64)
	return errX == nil && errY == nil && x < y
}

// repels says whether a node has a taint with one of the effects that no toleration covers.
func repels(node *corev1.Node, tolerations []corev1.Toleration, effects ...corev1.TaintEffect) bool {
	return slices.ContainsFunc(stateTaints(node), func(taint corev1.Taint) bool {
		return slices.Contains(effects, taint.Effect) && !slices.ContainsFunc(tolerations, func(t corev1.Toleration) bool {
			return (t.Effect == "" || t.Effect == taint.Effect) && (t.Key == "" || t.Key == taint.Key) &&
				(t.Operator == corev1.TolerationOpExists || t.Value == taint.Value)
		})
	})
}

// admits says whether a new Pod may be placed on a node.
func admits(node *corev1.Node, spec *corev1.PodSpec) bool {
	return wantsNode(spec, node) && !repels(node, spec.Tolerations, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute)
}
