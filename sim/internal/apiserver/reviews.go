package apiserver

import (
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/rbac"
)

// answer fills in the status of a review.
func (c *call) answer(obj kinds.Object) error {
	if err := c.invalid(c.kind.Validate(obj)); err != nil {
		return err
	}
	switch r := obj.(type) {
	case *authenticationv1.SelfSubjectReview:
		r.CreationTimestamp, r.Status.UserInfo = timestamp(), c.user().UserInfo
	case *authenticationv1.TokenReview:
		if r.Spec.Token == "" {
			return apierrors.NewBadRequest("token is required for TokenReview in authentication")
		}
		r.Status = c.server.ReviewToken(r.Spec.Token, r.Spec.Audiences...)
	case *authorizationv1.SelfSubjectAccessReview:
		r.Status = c.decide(c.user(), r.Spec.ResourceAttributes, r.Spec.NonResourceAttributes)
	case *authorizationv1.SubjectAccessReview:
		r.Status = c.decideFor(r.Spec)
	case *authorizationv1.LocalSubjectAccessReview:
		r.Status = c.decideFor(r.Spec)
	case *authorizationv1.SelfSubjectRulesReview:
		if r.Spec.Namespace == "" {
			return apierrors.NewBadRequest("no namespace on request")
		}
		r.Status = c.listRules(r.Spec.Namespace)
	default:
		panic(fmt.Sprintf("there is no answer to a %T", obj))
	}
	return nil
}

func (c *call) decideFor(spec authorizationv1.SubjectAccessReviewSpec) authorizationv1.SubjectAccessReviewStatus {
	named := rbac.User{UserInfo: authenticationv1.UserInfo{Username: spec.User, Groups: spec.Groups}}
	return c.decide(recognize(named, c.user()), spec.ResourceAttributes, spec.NonResourceAttributes)
}

func (c *call) decide(u rbac.User, r *authorizationv1.ResourceAttributes, path *authorizationv1.NonResourceAttributes) (status authorizationv1.SubjectAccessReviewStatus) {
	var asked rbac.Request
	if r != nil {
		asked = rbac.Request{Verb: r.Verb, Group: r.Group, Resource: r.Resource, Subresource: r.Subresource, Namespace: r.Namespace, Name: r.Name}
	} else {
		asked = rbac.Request{Verb: path.Verb, URL: path.Path}
	}
	status.Allowed, status.Reason = c.server.authorizer.Explain(u, asked)
	return status
}

func (c *call) listRules(namespace string) (status authorizationv1.SubjectRulesReviewStatus) {
	for _, rule := range c.server.authorizer.Rules(c.user(), namespace) {
		if len(rule.Resources) > 0 {
			status.ResourceRules = append(status.ResourceRules,
				authorizationv1.ResourceRule{Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources, ResourceNames: rule.ResourceNames})
		}
		if len(rule.NonResourceURLs) > 0 {
			status.NonResourceRules = append(status.NonResourceRules, authorizationv1.NonResourceRule{Verbs: rule.Verbs, NonResourceURLs: rule.NonResourceURLs})
		}
	}
	return status
}
