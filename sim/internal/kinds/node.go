package kinds

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation"
)

var node = define(definition[*corev1.Node]{
	version: corev1.SchemeGroupVersion, resource: "nodes", shortNames: []string{"no"}, clusterScoped: true,
	defaults:       defaultNode,
	validate:       validateNode,
	validateUpdate: validateNodeUpdate,
	status:         &subresource[*corev1.Node]{},
	keepsStatus:    true,
	fields: func(n *corev1.Node) fields.Set {
		return fields.Set{"spec.unschedulable": strconv.FormatBool(n.Spec.Unschedulable)}
	},
	columns: []column[*corev1.Node]{
		nameColumn[*corev1.Node](),
		text("Status", nodeSummary),
		text("Roles", nodeRoles),
		ageColumn[*corev1.Node](),
		text("Version", func(n *corev1.Node) string { return n.Status.NodeInfo.KubeletVersion }),
	},
})

func defaultNode(n *corev1.Node) {
	roundToMilli(n.Status.Capacity, n.Status.Allocatable)
	if n.Status.Allocatable == nil && n.Status.Capacity != nil {
		n.Status.Allocatable = maps.Clone(n.Status.Capacity)
	}
	spec := &n.Spec
	if len(spec.PodCIDRs) > 0 {
		fill(&spec.PodCIDR, spec.PodCIDRs[0])
	}
	if spec.PodCIDR != "" && slices.Index(spec.PodCIDRs, spec.PodCIDR) != 0 {
		spec.PodCIDRs = []string{spec.PodCIDR}
	}
}

func validateNode(n *corev1.Node, c *check) {
	for i, cidr := range n.Spec.PodCIDRs {
		c.cidr(specPath.Child("podCIDRs").Index(i), cidr)
	}
	seen := nameSet{}
	for i, taint := range n.Spec.Taints {
		at := metaPath.Child("taints").Index(i) // sic: the real server names this path
		c.invalid(at.Child("key"), taint.Key, validation.IsQualifiedName(taint.Key)...)
		oneOf(c, at.Child("effect"), taint.Effect, taintEffects...)
		seen.claim(c, at, taint.Key+":"+string(taint.Effect))
	}
}

func validateNodeUpdate(n, old *corev1.Node, c *check) {
	if len(old.Spec.PodCIDRs) > 0 && !slices.Equal(n.Spec.PodCIDRs, old.Spec.PodCIDRs) {
		c.forbidden(specPath.Child("podCIDRs"), `node updates may not change podCIDR except from "" to valid`)
	}
	if old.Spec.ProviderID != "" && n.Spec.ProviderID != old.Spec.ProviderID {
		c.forbidden(specPath.Child("providerID"), `node updates may not change providerID except from "" to valid`)
	}
}

func nodeSummary(n *corev1.Node) string {
	summary := "Unknown"
	for _, condition := range n.Status.Conditions {
		if condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue {
			summary = "Ready"
		} else if condition.Type == corev1.NodeReady {
			summary = "NotReady"
		}
	}
	if n.Spec.Unschedulable {
		summary += ",SchedulingDisabled"
	}
	return summary
}

func nodeRoles(n *corev1.Node) string {
	var roles []string
	for _, key := range sortedKeys(n.Labels) {
		if role, ok := strings.CutPrefix(key, "node-role.kubernetes.io/"); ok {
			roles = append(roles, role)
		}
	}
	return cmp.Or(strings.Join(roles, ","), none)
}
