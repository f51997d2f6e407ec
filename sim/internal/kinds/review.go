package kinds

import (
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
)

// caller is who every client is: the cluster has one user, who may do anything.
var caller = authenticationv1.UserInfo{Username: "admin", Groups: []string{"system:masters", "system:authenticated"}}

var allowed = authorizationv1.SubjectAccessReviewStatus{Allowed: true}

var reviews = []*Kind{
	define(definition[*authenticationv1.SelfSubjectReview]{
		version: authenticationv1.SchemeGroupVersion, resource: "selfsubjectreviews", clusterScoped: true,
		answer: func(r *authenticationv1.SelfSubjectReview) { r.Status.UserInfo = caller },
	}),
	define(definition[*authenticationv1.TokenReview]{
		version: authenticationv1.SchemeGroupVersion, resource: "tokenreviews", clusterScoped: true,
		answer: func(r *authenticationv1.TokenReview) {
			r.Status = authenticationv1.TokenReviewStatus{Error: "reconsim does not model token authentication"}
		},
	}),
	define(definition[*authorizationv1.LocalSubjectAccessReview]{
		version: authorizationv1.SchemeGroupVersion, resource: "localsubjectaccessreviews",
		answer: func(r *authorizationv1.LocalSubjectAccessReview) { r.Status = allowed },
	}),
	define(definition[*authorizationv1.SelfSubjectAccessReview]{
		version: authorizationv1.SchemeGroupVersion, resource: "selfsubjectaccessreviews", clusterScoped: true,
		answer: func(r *authorizationv1.SelfSubjectAccessReview) { r.Status = allowed },
	}),
	define(definition[*authorizationv1.SelfSubjectRulesReview]{
		version: authorizationv1.SchemeGroupVersion, resource: "selfsubjectrulesreviews", clusterScoped: true,
		answer: func(r *authorizationv1.SelfSubjectRulesReview) {
			all := []string{"*"}
			r.Status = authorizationv1.SubjectRulesReviewStatus{
				ResourceRules:    []authorizationv1.ResourceRule{{Verbs: all, APIGroups: all, Resources: all}},
				NonResourceRules: []authorizationv1.NonResourceRule{{Verbs: all, NonResourceURLs: all}},
			}
		},
	}),
	define(definition[*authorizationv1.SubjectAccessReview]{
		version: authorizationv1.SchemeGroupVersion, resource: "subjectaccessreviews", clusterScoped: true,
		answer: func(r *authorizationv1.SubjectAccessReview) { r.Status = allowed },
	}),
}
