package kinds

import (
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
)

var reviews = []*Kind{
	define(definition[*authenticationv1.SelfSubjectReview]{
		version: authenticationv1.SchemeGroupVersion, resource: "selfsubjectreviews", clusterScoped: true, question: true,
	}),
	define(definition[*authenticationv1.TokenReview]{
		version: authenticationv1.SchemeGroupVersion, resource: "tokenreviews", clusterScoped: true, question: true,
	}),
	define(definition[*authorizationv1.LocalSubjectAccessReview]{
		version: authorizationv1.SchemeGroupVersion, resource: "localsubjectaccessreviews", question: true,
		validate: func(r *authorizationv1.LocalSubjectAccessReview, c *check) {
			c.accessReview(r.Spec)
			if asked := r.Spec.ResourceAttributes; asked != nil && asked.Namespace != r.Namespace {
				c.invalid(specPath.Child("resourceAttributes", "namespace"), asked.Namespace, "must match metadata.namespace")
			}
			if r.Spec.NonResourceAttributes != nil {
				c.invalid(specPath.Child("nonResourceAttributes"), r.Spec.NonResourceAttributes, "disallowed on this kind of request")
			}
		},
	}),
	define(definition[*authorizationv1.SelfSubjectAccessReview]{
		version: authorizationv1.SchemeGroupVersion, resource: "selfsubjectaccessreviews", clusterScoped: true, question: true,
		validate: func(r *authorizationv1.SelfSubjectAccessReview, c *check) {
			c.oneQuestion(r.Spec.ResourceAttributes, r.Spec.NonResourceAttributes)
		},
	}),
	define(definition[*authorizationv1.SelfSubjectRulesReview]{
		version: authorizationv1.SchemeGroupVersion, resource: "selfsubjectrulesreviews", clusterScoped: true, question: true,
	}),
	define(definition[*authorizationv1.SubjectAccessReview]{
		version: authorizationv1.SchemeGroupVersion, resource: "subjectaccessreviews", clusterScoped: true, question: true,
		validate: func(r *authorizationv1.SubjectAccessReview, c *check) { c.accessReview(r.Spec) },
	}),
}

func (c *check) accessReview(spec authorizationv1.SubjectAccessReviewSpec) {
	c.oneQuestion(spec.ResourceAttributes, spec.NonResourceAttributes)
	if spec.User == "" && len(spec.Groups) == 0 {
		c.invalid(specPath.Child("user"), spec.User, "at least one of user or group must be specified")
	}
}

func (c *check) oneQuestion(resource *authorizationv1.ResourceAttributes, path *authorizationv1.NonResourceAttributes) {
	if resource != nil && path != nil {
		c.invalid(specPath.Child("nonResourceAttributes"), path, "cannot be specified in combination with resourceAttributes")
	} else if resource == nil && path == nil {
		c.invalid(specPath.Child("resourceAttributes"), resource, "exactly one of nonResourceAttributes or resourceAttributes must be specified")
	}
}
