package kinds

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation"
)

var namespace = define(definition[*corev1.Namespace]{
	version: corev1.SchemeGroupVersion, resource: "namespaces", shortNames: []string{"ns"}, clusterScoped: true,
	verbs:     []string{"create", "delete", "get", "list", "patch", "update", "watch"},
	validName: apivalidation.NameIsDNSLabel,
	defaults:  defaultNamespace,
	prepareCreate: func(n *corev1.Namespace) {
		defaultNamespace(n) // the status was reset, and the name may have been generated
		if !slices.Contains(n.Spec.Finalizers, corev1.FinalizerKubernetes) {
			n.Spec.Finalizers = append(n.Spec.Finalizers, corev1.FinalizerKubernetes)
		}
	},
	validateCreate: func(n *corev1.Namespace, c *check) {
		for _, name := range n.Spec.Finalizers {
			c.optionalText(specPath.Child("finalizers"), string(name), validation.IsQualifiedName, finalizerName)
		}
	},
	prepareUpdate: func(n, old *corev1.Namespace) { n.Spec.Finalizers = old.Spec.Finalizers },
	status:        &subresource[*corev1.Namespace]{validate: validateNamespacePhase},
	subresources: []subresource[*corev1.Namespace]{{
		name:    "finalize",
		prepare: func(n, old *corev1.Namespace) { n.Status = old.Status },
		resets:  []string{"status"},
	}},
	deletion: Deletion{
		ReturnsObject: true,
		Begin:         func(obj Object) { obj.(*corev1.Namespace).Status.Phase = corev1.NamespaceTerminating },
		Held:          func(obj Object) bool { return len(obj.(*corev1.Namespace).Spec.Finalizers) > 0 },
	},
	fields:  func(n *corev1.Namespace) fields.Set { return fields.Set{"status.phase": string(n.Status.Phase)} },
	columns: nameAndAge(text("Status", func(n *corev1.Namespace) string { return string(n.Status.Phase) })),
})

func defaultNamespace(n *corev1.Namespace) {
	fill(&n.Status.Phase, corev1.NamespaceActive)
	if n.Name != "" && n.Labels[corev1.LabelMetadataName] != n.Name {
		put(&n.Labels, corev1.LabelMetadataName, n.Name)
	}
}

func validateNamespacePhase(n, _ *corev1.Namespace, c *check) {
	switch phase, path := n.Status.Phase, statusPath.Child("Phase"); {
	case n.DeletionTimestamp == nil && phase != corev1.NamespaceActive:
		c.invalid(path, phase, "may only be 'Active' if `deletionTimestamp` is empty")
	case n.DeletionTimestamp != nil && phase != corev1.NamespaceTerminating:
		c.invalid(path, phase, "may only be 'Terminating' if `deletionTimestamp` is not empty")
	}
}
