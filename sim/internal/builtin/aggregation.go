package builtin

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// roleAggregation gives each ClusterRole with an aggregation rule the rules of those that it selects.
type roleAggregation struct {
	*Actor
	roles *apiserver.Resource
	// aggregated are the names of the roles that have such a rule, sorted.
	aggregated []string
}

func newRoleAggregation(a *Actor) controller {
	return &roleAggregation{Actor: a, roles: findResource(a.set.server, rbacv1.GroupName, "ClusterRole")}
}

func (c *roleAggregation) observe(change *apiserver.Change) {
	role, ok := change.New.(*rbacv1.ClusterRole)
	if !ok {
		return
	}
	if i, known := slices.BinarySearch(c.aggregated, role.Name); !known && role.AggregationRule != nil {
		c.aggregated = slices.Insert(c.aggregated, i, role.Name)
	}
	for _, name := range c.aggregated {
		k := key{resource: c.roles, name: name}
		// The roles that a cluster starts with are all in the cache already, so each needs one look.
		if change.Version > 0 || name == role.Name {
			if _, stale := c.rulesOf(k); stale {
				c.enqueue(k)
			}
		}
	}
}

func (c *roleAggregation) sync(k key) error {
	rules, stale := c.rulesOf(k)
	if !stale {
		return nil
	}
	role := map[string]any{"apiVersion": rbacv1.SchemeGroupVersion.String(), "kind": c.roles.GVK.Kind, "metadata": map[string]string{"name": k.name}}
	if len(rules) > 0 {
		role["rules"] = rules
	}
	return c.request(k, c.roles.GVR.Version, call{verb: "patch", body: role})
}

// rulesOf returns the rules that a role should have, and whether it has others.
func (c *roleAggregation) rulesOf(k key) (rules []rbacv1.PolicyRule, stale bool) {
	role, ok := get[*rbacv1.ClusterRole](c.cache, k)
	if !ok || role.AggregationRule == nil {
		return nil, false
	}
	for _, selector := range role.AggregationRule.ClusterRoleSelectors {
		parts := c.cache.collect(nil, allOf(c.roles), func(e *entry) bool { return e.key != k && matches(&selector, e.obj.GetLabels()) })
		for _, part := range objectsOf[*rbacv1.ClusterRole](sortEntries(parts)) {
			for _, rule := range part.Rules {
				if !slices.ContainsFunc(rules, func(other rbacv1.PolicyRule) bool { return sameRule(rule, other) }) {
					rules = append(rules, rule)
				}
			}
		}
	}
	return rules, !slices.EqualFunc(rules, role.Rules, sameRule)
}

func sameRule(a, b rbacv1.PolicyRule) bool {
	return slices.Equal(a.Resources, b.Resources) && slices.Equal(a.Verbs, b.Verbs) && slices.Equal(a.APIGroups, b.APIGroups) &&
		slices.Equal(a.ResourceNames, b.ResourceNames) && slices.Equal(a.NonResourceURLs, b.NonResourceURLs)
}
