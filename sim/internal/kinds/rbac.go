package kinds

import (
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var role = define(definition[*rbacv1.Role]{
	version: rbacv1.SchemeGroupVersion, resource: "roles",
	validName: anyPathSegment, createOnUpdate: true,
	validate: func(r *rbacv1.Role, c *check) { c.policyRules(r.Rules, true) },
	columns:  nameAndCreation[*rbacv1.Role](),
})

var clusterRole = define(definition[*rbacv1.ClusterRole]{
	version: rbacv1.SchemeGroupVersion, resource: "clusterroles", clusterScoped: true,
	validName: anyPathSegment, createOnUpdate: true,
	validate: func(r *rbacv1.ClusterRole, c *check) {
		c.policyRules(r.Rules, false)
		for i := 0; r.AggregationRule != nil && i < len(r.AggregationRule.ClusterRoleSelectors); i++ {
			c.selector(field.NewPath("aggregationRule", "clusterRoleSelectors").Index(i), &r.AggregationRule.ClusterRoleSelectors[i])
		}
	},
	columns: nameAndCreation[*rbacv1.ClusterRole](),
})

var roleBinding = define(definition[*rbacv1.RoleBinding]{
	version: rbacv1.SchemeGroupVersion, resource: "rolebindings",
	validName: anyPathSegment, createOnUpdate: true,
	defaults:       func(b *rbacv1.RoleBinding) { defaultBinding(&b.RoleRef, b.Subjects) },
	validate:       func(b *rbacv1.RoleBinding, c *check) { c.binding(b.RoleRef, b.Subjects, "Role", "ClusterRole") },
	validateUpdate: func(b, old *rbacv1.RoleBinding, c *check) { c.sameRole(b.RoleRef, old.RoleRef) },
	columns:        nameAndAge(text("Role", func(b *rbacv1.RoleBinding) string { return b.RoleRef.Kind + "/" + b.RoleRef.Name })),
})

var clusterRoleBinding = define(definition[*rbacv1.ClusterRoleBinding]{
	version: rbacv1.SchemeGroupVersion, resource: "clusterrolebindings", clusterScoped: true,
	validName: anyPathSegment, createOnUpdate: true,
	defaults:       func(b *rbacv1.ClusterRoleBinding) { defaultBinding(&b.RoleRef, b.Subjects) },
	validate:       validateClusterRoleBinding,
	validateUpdate: func(b, old *rbacv1.ClusterRoleBinding, c *check) { c.sameRole(b.RoleRef, old.RoleRef) },
	columns:        nameAndAge(text("Role", func(b *rbacv1.ClusterRoleBinding) string { return b.RoleRef.Kind + "/" + b.RoleRef.Name })),
})

var (
	roleRefPath  = field.NewPath("roleRef")
	subjectsPath = field.NewPath("subjects")
)

func (c *check) policyRules(rules []rbacv1.PolicyRule, namespaced bool) {
	for i, rule := range rules {
		c.policyRule(field.NewPath("rules").Index(i), rule, namespaced)
	}
}

func (c *check) policyRule(path *field.Path, rule rbacv1.PolicyRule, namespaced bool) {
	if len(rule.Verbs) == 0 {
		c.required(path.Child("verbs"), "verbs must contain at least one value")
	}
	if len(rule.NonResourceURLs) > 0 {
		if namespaced {
			c.invalid(path.Child("nonResourceURLs"), rule.NonResourceURLs, "namespaced rules cannot apply to non-resource URLs")
		}
		if len(rule.APIGroups)+len(rule.Resources)+len(rule.ResourceNames) > 0 {
			c.invalid(path.Child("nonResourceURLs"), rule.NonResourceURLs, "rules cannot apply to both regular resources and non-resource URLs")
		}
		return
	}
	if len(rule.APIGroups) == 0 {
		c.required(path.Child("apiGroups"), "resource rules must supply at least one api group")
	}
	if len(rule.Resources) == 0 {
		c.required(path.Child("resources"), "resource rules must supply at least one resource")
	}
}

func defaultBinding(ref *rbacv1.RoleRef, subjects []rbacv1.Subject) {
	fill(&ref.APIGroup, rbacv1.GroupName)
	for i := range subjects {
		if kind := subjects[i].Kind; kind == rbacv1.UserKind || kind == rbacv1.GroupKind {
			fill(&subjects[i].APIGroup, rbacv1.GroupName)
		}
	}
}

func (c *check) binding(ref rbacv1.RoleRef, subjects []rbacv1.Subject, roleKinds ...string) {
	oneOf(c, roleRefPath.Child("apiGroup"), ref.APIGroup, rbacv1.GroupName)
	oneOf(c, roleRefPath.Child("kind"), ref.Kind, roleKinds...)
	c.requiredText(roleRefPath.Child("name"), ref.Name)
	for i, subject := range subjects {
		at := subjectsPath.Index(i)
		c.requiredText(at.Child("name"), subject.Name)
		oneOf(c, at.Child("kind"), subject.Kind, rbacv1.ServiceAccountKind, rbacv1.UserKind, rbacv1.GroupKind)
		if subject.Kind == rbacv1.ServiceAccountKind {
			c.optionalText(at.Child("name"), subject.Name, validation.IsDNS1123Subdomain)
			oneOf(c, at.Child("apiGroup"), subject.APIGroup, "")
		}
	}
}

func validateClusterRoleBinding(b *rbacv1.ClusterRoleBinding, c *check) {
	c.binding(b.RoleRef, b.Subjects, "ClusterRole")
	for i, subject := range b.Subjects {
		if subject.Kind == rbacv1.ServiceAccountKind {
			c.requiredText(subjectsPath.Index(i).Child("namespace"), subject.Namespace)
		}
	}
}

func (c *check) sameRole(ref, old rbacv1.RoleRef) {
	if ref != old {
		c.invalid(roleRefPath, ref, "cannot change roleRef")
	}
}
