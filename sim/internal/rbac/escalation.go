package rbac

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// An Escalation is a write to a role or a binding that would grant more than its writer holds.
type Escalation struct {
	*apierrors.StatusError
	// Permit is the request, to escalate or to bind, that would allow the write all the same.
	Permit Request
	// Unheld describes the rules that the writer lacks, one each.
	Unheld []string
}

// Confirm checks a create, for which old is nil, or an update. named is the name in the request's
// path. The error is an *Escalation, or a StatusError for a binding whose role is missing.
func (a *Authorizer) Confirm(u User, obj, old kinds.Object, named string) error {
	o := objectOf(obj)
	if o == nil || a.Unrestricted(u) || old != nil && onlyCollects(o, objectOf(old)) {
		return nil
	}
	resource := rbacv1.Resource(strings.ToLower(o.Kind) + "s")
	permit := Request{Verb: "escalate", Group: rbacv1.GroupName, Resource: resource.Resource, Namespace: o.Namespace, Name: named}
	if o.isBinding() {
		permit.Verb, permit.Resource, permit.Name = "bind", strings.ToLower(o.RoleRef.Kind)+"s", o.RoleRef.Name
	}
	if a.Allows(u, permit) {
		return nil
	}
	rules, err := a.conferred(o)
	if err != nil && o.RoleRef.Kind != roleKind && u.Operator != "" && !a.Policy.own[u.Operator].placed {
		return nil // Manifests that are no whole installation may lack that role, or have it without kustomize's prefix.
	} else if err != nil {
		return err
	}
	held := a.Rules(u, o.Namespace)
	if unheld := uncovered(held, rules); len(unheld) > 0 {
		reason := fmt.Errorf("user %q (groups=%q) is attempting to grant RBAC permissions not currently held:\n%s", u.Username, u.Groups, strings.Join(unheld, "\n"))
		return &Escalation{apierrors.NewForbidden(resource, o.Name, reason), permit, unheld}
	}
	if (gathers(o) || old != nil && gathers(objectOf(old))) && len(uncovered(held, everything)) > 0 {
		reason := errors.New("must have cluster-admin privileges to use the aggregationRule")
		return &Escalation{apierrors.NewForbidden(resource, o.Name, reason), permit, []string{"whatever its aggregationRule gathers"}}
	}
	return nil
}

func (a *Authorizer) conferred(o *object) ([]rbacv1.PolicyRule, error) {
	if !o.isBinding() {
		return o.Rules, nil
	}
	roles := a.roles(o.Namespace)
	if role := roles.role(o.RoleRef, o.Namespace); role != nil {
		return roles.rules(role), nil
	}
	// The real server names the binding's resource, and the role's name.
	return nil, apierrors.NewNotFound(rbacv1.Resource(strings.ToLower(o.Kind)+"s"), o.RoleRef.Name)
}

func gathers(o *object) bool {
	return o.AggregationRule != nil && len(o.AggregationRule.ClusterRoleSelectors) > 0
}

// onlyCollects says whether an update changes no more than the garbage collector does.
func onlyCollects(o, old *object) bool {
	rest := *o
	rest.OwnerReferences, rest.Finalizers, rest.ManagedFields = old.OwnerReferences, old.Finalizers, old.ManagedFields
	return equality.Semantic.DeepEqual(&rest, old)
}

// uncovered describes the wanted rules that the held ones lack, with the verbs on one resource joined.
func uncovered(held, wanted []rbacv1.PolicyRule) (descriptions []string) {
	_, lacking := validation.Covers(held, wanted)
	var joined []rbacv1.PolicyRule
	for _, rule := range lacking {
		i := slices.IndexFunc(joined, func(other rbacv1.PolicyRule) bool {
			other.Verbs = rule.Verbs
			return len(rule.NonResourceURLs) == 0 && reflect.DeepEqual(other, rule)
		})
		if i < 0 {
			joined = append(joined, rule)
		} else if !slices.Contains(joined[i].Verbs, rule.Verbs[0]) { // Covers gives one verb for each rule.
			joined[i].Verbs = append(joined[i].Verbs, rule.Verbs...)
		}
	}
	for _, rule := range joined {
		descriptions = append(descriptions, describe(rule))
	}
	slices.Sort(descriptions)
	return slices.Compact(descriptions)
}

func describe(rule rbacv1.PolicyRule) string {
	var parts []string
	add := func(name string, values []string) {
		if len(values) > 0 {
			parts = append(parts, fmt.Sprintf("%s:%q", name, values))
		}
	}
	add("APIGroups", rule.APIGroups)
	add("Resources", rule.Resources)
	add("NonResourceURLs", rule.NonResourceURLs)
	add("ResourceNames", rule.ResourceNames)
	add("Verbs", rule.Verbs)
	return "{" + strings.Join(parts, ", ") + "}"
}
