package quota

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

// inScope says whether an object meets all of a quota's scopes.
func inScope(q *corev1.ResourceQuota, obj runtime.Object) bool {
	for _, scope := range q.Spec.Scopes {
		if !meets(obj, corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists}) {
			return false
		}
	}
	return q.Spec.ScopeSelector == nil ||
		!slices.ContainsFunc(q.Spec.ScopeSelector.MatchExpressions, func(scope corev1.ScopedResourceSelectorRequirement) bool { return !meets(obj, scope) })
}

func meets(obj runtime.Object, scope corev1.ScopedResourceSelectorRequirement) bool {
	if claim, ok := obj.(*corev1.PersistentVolumeClaim); ok {
		return scope.ScopeName == corev1.ResourceQuotaScopeVolumeAttributesClass && selects(scope, ptr.Deref(claim.Spec.VolumeAttributesClassName, ""))
	}
	pod, ok := obj.(*corev1.Pod)
	if !ok {
		return false
	}
	switch scope.ScopeName {
	case corev1.ResourceQuotaScopeTerminating, corev1.ResourceQuotaScopeNotTerminating:
		return (pod.Spec.ActiveDeadlineSeconds != nil) == (scope.ScopeName == corev1.ResourceQuotaScopeTerminating)
	case corev1.ResourceQuotaScopeBestEffort, corev1.ResourceQuotaScopeNotBestEffort:
		return (pod.Status.QOSClass == corev1.PodQOSBestEffort) == (scope.ScopeName == corev1.ResourceQuotaScopeBestEffort)
	case corev1.ResourceQuotaScopePriorityClass:
		return selects(scope, pod.Spec.PriorityClassName)
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		affinity := ptr.Deref(pod.Spec.Affinity, corev1.Affinity{})
		return crossesNamespaces(affinity.PodAffinity) || crossesNamespaces((*corev1.PodAffinity)(affinity.PodAntiAffinity))
	default:
		return false
	}
}

func selects(scope corev1.ScopedResourceSelectorRequirement, class string) bool {
	if scope.Operator == corev1.ScopeSelectorOpIn || scope.Operator == corev1.ScopeSelectorOpNotIn {
		return slices.Contains(scope.Values, class) == (scope.Operator == corev1.ScopeSelectorOpIn)
	}
	return (class != "") == (scope.Operator == corev1.ScopeSelectorOpExists)
}

func crossesNamespaces(affinity *corev1.PodAffinity) bool {
	crosses := func(term corev1.PodAffinityTerm) bool {
		return len(term.Namespaces) > 0 || term.NamespaceSelector != nil
	}
	return affinity != nil && (slices.ContainsFunc(affinity.RequiredDuringSchedulingIgnoredDuringExecution, crosses) ||
		slices.ContainsFunc(affinity.PreferredDuringSchedulingIgnoredDuringExecution, func(term corev1.WeightedPodAffinityTerm) bool { return crosses(term.PodAffinityTerm) }))
}
