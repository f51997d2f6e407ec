package rbac

import (
	"fmt"
	"slices"
	"sync"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/reconsim/reconsim/sim/internal/bootstrap"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

const (
	roleKind               = "Role"
	clusterRoleKind        = "ClusterRole"
	roleBindingKind        = "RoleBinding"
	clusterRoleBindingKind = "ClusterRoleBinding"
)

// An object has the fields of all four kinds.
type object struct {
	Kind              string `json:"kind"`
	metav1.ObjectMeta `json:"metadata"`
	Rules             []rbacv1.PolicyRule     `json:"rules"`
	AggregationRule   *rbacv1.AggregationRule `json:"aggregationRule"`
	RoleRef           rbacv1.RoleRef          `json:"roleRef"`
	Subjects          []rbacv1.Subject        `json:"subjects"`
}

// objectOf returns nil for other kinds.
func objectOf(typed kinds.Object) *object {
	switch o := typed.(type) {
	case *rbacv1.Role:
		return &object{Kind: roleKind, ObjectMeta: o.ObjectMeta, Rules: o.Rules}
	case *rbacv1.ClusterRole:
		return &object{Kind: clusterRoleKind, ObjectMeta: o.ObjectMeta, Rules: o.Rules, AggregationRule: o.AggregationRule}
	case *rbacv1.RoleBinding:
		return &object{Kind: roleBindingKind, ObjectMeta: o.ObjectMeta, RoleRef: o.RoleRef, Subjects: o.Subjects}
	case *rbacv1.ClusterRoleBinding:
		return &object{Kind: clusterRoleBindingKind, ObjectMeta: o.ObjectMeta, RoleRef: o.RoleRef, Subjects: o.Subjects}
	}
	return nil
}

func (o *object) isBinding() bool {
	return o.Kind == roleBindingKind || o.Kind == clusterRoleBindingKind
}

// reason is what an access review says of the binding that allows a subject.
func (o *object) reason(subject rbacv1.Subject) string {
	binding, who := o.Name, subject.Name
	if o.Kind == roleBindingKind {
		binding += "/" + o.Namespace
	}
	if subject.Kind == rbacv1.ServiceAccountKind {
		who += "/" + accountOf(subject, o).namespace
	}
	return fmt.Sprintf("RBAC: allowed by %s %q of %s %q to %s %q", o.Kind, binding, o.RoleRef.Kind, o.RoleRef.Name, subject.Kind, who)
}

// objects are roles and bindings. Of two with one name, the first counts.
type objects []*object

var defaults = sync.OnceValue(func() objects { return objectsOf(bootstrap.Objects()) })

func objectsOf(typed []kinds.Object) (all objects) {
	for _, obj := range typed {
		if o := objectOf(obj); o != nil {
			all = append(all, o)
		}
	}
	return all
}

// role returns the one that a binding in a namespace refers to, or nil.
func (all objects) role(ref rbacv1.RoleRef, namespace string) *object {
	for _, o := range all {
		if o.Kind == ref.Kind && o.Name == ref.Name && (o.Kind == clusterRoleKind || sameNamespace(o.Namespace, namespace)) {
			return o
		}
	}
	return nil
}

// rules returns a role's own rules and those that it aggregates, without waiting for a controller to gather them.
func (all objects) rules(role *object) []rbacv1.PolicyRule {
	if role.AggregationRule == nil {
		return role.Rules
	}
	var rules []rbacv1.PolicyRule
	parts := objects{role}
	for i := 0; i < len(parts); i++ {
		rules = append(rules, parts[i].Rules...)
		for _, o := range all {
			if parts[i].aggregates(o) && !slices.Contains(parts, o) {
				parts = append(parts, o)
			}
		}
	}
	return rules
}

func (o *object) aggregates(part *object) bool {
	return o.AggregationRule != nil && part.Kind == clusterRoleKind &&
		slices.ContainsFunc(o.AggregationRule.ClusterRoleSelectors, func(terms metav1.LabelSelector) bool {
			selector, err := metav1.LabelSelectorAsSelector(&terms)
			return err == nil && selector.Matches(labels.Set(part.Labels))
		})
}

// isPlaceholder says whether a manifest leaves its namespace to kustomize or to kubectl. Kubebuilder writes "system".
func isPlaceholder(namespace string) bool { return namespace == "" || namespace == "system" }

func sameNamespace(written, actual string) bool {
	return written == actual || isPlaceholder(written) || isPlaceholder(actual)
}
