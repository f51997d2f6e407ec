package rbac

import (
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Request is what an authorizer is asked about.
type Request struct {
	Verb, Group, Resource, Subresource string
	// Namespace is "" for a request about all namespaces, or about a cluster-scoped object.
	Namespace, Name string
	// URL is set, beside Verb alone, for a path that names no resource.
	URL string
}

// Path is the resource as a rule names it, such as "deployments/status".
func (r Request) Path() string {
	if r.Subresource == "" {
		return r.Resource
	}
	return r.Resource + "/" + r.Subresource
}

// Refusal is the real server's answer to a user who may not make the request.
func (r Request) Refusal(username string) *apierrors.StatusError {
	what := fmt.Sprintf("resource %q in API group %q at the cluster scope", r.Path(), r.Group)
	if r.URL != "" {
		what = fmt.Sprintf("path %q", r.URL)
	} else if r.Namespace != "" {
		what = fmt.Sprintf("resource %q in API group %q in the namespace %q", r.Path(), r.Group, r.Namespace)
	}
	return apierrors.NewForbidden(schema.GroupResource{Group: r.Group, Resource: r.Resource}, r.Name, fmt.Errorf("User %q cannot %s %s", username, r.Verb, what))
}

func (r Request) allowedBy(rule rbacv1.PolicyRule) bool {
	if !lists(rule.Verbs, r.Verb) {
		return false
	}
	if r.URL != "" {
		return slices.ContainsFunc(rule.NonResourceURLs, func(pattern string) bool {
			prefix, open := strings.CutSuffix(pattern, "*")
			return pattern == r.URL || open && strings.HasPrefix(r.URL, prefix)
		})
	}
	return lists(rule.APIGroups, r.Group) &&
		(lists(rule.Resources, r.Path()) || r.Subresource != "" && slices.Contains(rule.Resources, "*/"+r.Subresource)) &&
		(len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, r.Name))
}

func lists(granted []string, wanted string) bool {
	return slices.Contains(granted, wanted) || slices.Contains(granted, "*")
}
