// Package rbac says whether the roles in an operator's manifests allow a request.
//
// Manifests are read as they lie in a repository, before kustomize has set their
// namespaces, so a Role holds in every namespace, and a binding counts whoever
// its subject is.
package rbac

import (
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/reconsim/reconsim/internal/input"
)

// A Policy is the rules that an operator has been granted.
type Policy struct{ rules []rbacv1.PolicyRule }

// A Request is what a policy is asked about.
type Request struct {
	Verb, Group, Resource, Subresource, Name string
}

// manifest has the fields of all four kinds.
type manifest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Rules             []rbacv1.PolicyRule     `json:"rules"`
	AggregationRule   *rbacv1.AggregationRule `json:"aggregationRule"`
	RoleRef           rbacv1.RoleRef          `json:"roleRef"`
}

// Load reads files and folders. If they bind some of their roles, only those
// count: kubebuilder puts roles for people beside the operator's own.
func Load(paths []string) (*Policy, error) {
	roles, bound, err := read(paths)
	if err != nil {
		return nil, err
	}
	if len(roles) == 0 {
		return nil, fmt.Errorf("%s: there is no Role or ClusterRole here; name the file that holds the operator's, such as config/rbac/role.yaml",
			strings.Join(paths, ", "))
	}
	isBound := func(role manifest) bool { return bound[role.Kind+"/"+role.Name] }
	all := !slices.ContainsFunc(roles, isBound)
	policy := &Policy{}
	for _, role := range roles {
		if all || isBound(role) {
			policy.rules = slices.Concat(policy.rules, role.Rules, aggregated(role, roles))
		}
	}
	return policy, nil
}

func read(paths []string) (roles []manifest, bound map[string]bool, err error) {
	objects, err := input.Objects(paths...)
	if err != nil {
		return nil, nil, err
	}
	bound = map[string]bool{}
	for _, object := range objects {
		if object.GroupVersionKind().Group != rbacv1.GroupName {
			continue
		}
		var m manifest
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &m); err != nil {
			return nil, nil, fmt.Errorf("%s:%d: this is not a valid %s; correct its fields: %w", object.File, object.Line, object.GetKind(), err)
		}
		if strings.HasSuffix(m.Kind, "Binding") {
			bound[m.RoleRef.Kind+"/"+m.RoleRef.Name] = true
		} else {
			roles = append(roles, m)
		}
	}
	return roles, bound, nil
}

func aggregated(role manifest, roles []manifest) []rbacv1.PolicyRule {
	if role.AggregationRule == nil {
		return nil
	}
	var rules []rbacv1.PolicyRule
	for _, terms := range role.AggregationRule.ClusterRoleSelectors {
		selector, err := metav1.LabelSelectorAsSelector(&terms)
		for _, part := range roles {
			if err == nil && selector.Matches(labels.Set(part.Labels)) {
				rules = append(rules, part.Rules...)
			}
		}
	}
	return rules
}

// Allows reports whether a rule covers the request. Everyone may ask about themselves.
func (p *Policy) Allows(r Request) bool {
	return strings.HasPrefix(r.Resource, "selfsubject") || slices.ContainsFunc(p.rules, func(rule rbacv1.PolicyRule) bool {
		return covers(rule.Verbs, r.Verb) && covers(rule.APIGroups, r.Group) &&
			(covers(rule.Resources, r.Path()) || r.Subresource != "" && slices.Contains(rule.Resources, "*/"+r.Subresource)) &&
			(len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, r.Name))
	})
}

// Path is the resource as a rule names it, such as "deployments/status".
func (r Request) Path() string { return strings.TrimSuffix(r.Resource+"/"+r.Subresource, "/") }

func covers(granted []string, wanted string) bool {
	return slices.Contains(granted, wanted) || slices.Contains(granted, "*")
}
