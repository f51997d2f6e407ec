package kinds

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

type (
	admissionPolicy = admissionv1.ValidatingAdmissionPolicy
	policyBinding   = admissionv1.ValidatingAdmissionPolicyBinding
)

var validatingAdmissionPolicy = define(definition[*admissionPolicy]{
	version: admissionv1.SchemeGroupVersion, resource: "validatingadmissionpolicies", categories: inExtensions,
	clusterScoped: true, needsVersion: true, anyFinalizers: true,
	defaults: func(p *admissionPolicy) {
		fillPointer(&p.Spec.FailurePolicy, admissionv1.Fail)
		defaultMatch(p.Spec.MatchConstraints)
	},
	newGeneration: specChanged[*admissionPolicy],
	validate:      validateAdmissionPolicy,
	status:        &subresource[*admissionPolicy]{},
})

var validatingAdmissionPolicyBinding = define(definition[*policyBinding]{
	version: admissionv1.SchemeGroupVersion, resource: "validatingadmissionpolicybindings", categories: inExtensions,
	clusterScoped: true, needsVersion: true, anyFinalizers: true,
	defaults:      func(b *policyBinding) { defaultMatch(b.Spec.MatchResources) },
	newGeneration: specChanged[*policyBinding],
	validate:      validatePolicyBinding,
})

func defaultMatch(m *admissionv1.MatchResources) {
	if m == nil {
		return
	}
	fillPointer(&m.MatchPolicy, admissionv1.Equivalent)
	fillPointer(&m.NamespaceSelector, metav1.LabelSelector{})
	fillPointer(&m.ObjectSelector, metav1.LabelSelector{})
	for _, rules := range [][]admissionv1.NamedRuleWithOperations{m.ResourceRules, m.ExcludeResourceRules} {
		for i := range rules {
			fillPointer(&rules[i].Scope, admissionv1.AllScopes)
		}
	}
}

func validateAdmissionPolicy(p *admissionPolicy, c *check) {
	oneOf(c, specPath.Child("failurePolicy"), *p.Spec.FailurePolicy, admissionv1.Fail, admissionv1.Ignore)
	if at, m := specPath.Child("matchConstraints"), p.Spec.MatchConstraints; m == nil {
		c.required(at, "")
	} else if c.match(at, m); len(m.ResourceRules) == 0 {
		c.required(at.Child("resourceRules"), "")
	}
	if len(p.Spec.Validations)+len(p.Spec.AuditAnnotations) == 0 {
		c.required(specPath.Child("validations"), "validations or auditAnnotations must contain at least one item")
	}
	for i, v := range p.Spec.Validations {
		c.requiredText(specPath.Child("validations").Index(i).Child("expression"), v.Expression)
	}
}

func validatePolicyBinding(b *policyBinding, c *check) {
	c.requiredText(specPath.Child("policyName"), b.Spec.PolicyName, validation.IsDNS1123Subdomain)
	c.match(specPath.Child("matchResources"), b.Spec.MatchResources)
	at, actions := specPath.Child("validationActions"), b.Spec.ValidationActions
	if len(actions) == 0 {
		c.required(at, "at least one validation action is required")
	}
	for i, action := range actions {
		oneOf(c, at.Index(i), action, admissionv1.Audit, admissionv1.Deny, admissionv1.Warn)
	}
	if slices.Contains(actions, admissionv1.Deny) && slices.Contains(actions, admissionv1.Warn) {
		c.invalid(at, actions, "must not contain both Deny and Warn (repeating the same validation failure information in the API response and headers serves no purpose)")
	}
	if ref := b.Spec.ParamRef; ref != nil {
		if (ref.Name == "") == (ref.Selector == nil) {
			c.required(specPath.Child("paramRef"), "one of name or selector must be specified")
		}
		if ref.ParameterNotFoundAction == nil {
			c.required(specPath.Child("paramRef", "parameterNotFoundAction"), "")
		}
	}
}

func (c *check) match(path *field.Path, m *admissionv1.MatchResources) {
	if m != nil {
		oneOf(c, path.Child("matchPolicy"), *m.MatchPolicy, admissionv1.Equivalent, admissionv1.Exact)
		c.selector(path.Child("namespaceSelector"), m.NamespaceSelector)
		c.selector(path.Child("objectSelector"), m.ObjectSelector)
	}
}
