package builtin

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// A domain is the nodes that have one value of a topology label.
type domain struct{ label, value string }

func domainOf(node *corev1.Node, label string) (domain, bool) {
	value, ok := node.Labels[label]
	return domain{label, value}, ok
}

// domains is a set of them.
type domains map[domain]bool

func (d domains) holds(node *corev1.Node) bool {
	for label, value := range node.Labels {
		if d[domain{label, value}] {
			return true
		}
	}
	return false
}

// mark adds the domain that a Pod is in.
func (c *constraints) mark(d domains, pod *corev1.Pod, label string) {
	if node, ok := c.nodeOf(pod); ok {
		if where, ok := domainOf(node, label); ok {
			d[where] = true
		}
	}
}

func affinityTerms(pod *corev1.Pod) (attracted, repelled []corev1.PodAffinityTerm) {
	affinity := ptr.Deref(pod.Spec.Affinity, corev1.Affinity{})
	return ptr.Deref(affinity.PodAffinity, corev1.PodAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution,
		ptr.Deref(affinity.PodAntiAffinity, corev1.PodAntiAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution
}

// names says whether a term of a Pod names another Pod.
func (c *constraints) names(t *corev1.PodAffinityTerm, pod, other *corev1.Pod) bool {
	if !matches(t.LabelSelector, other.Labels) || !comparesTo(pod, other, t.MatchLabelKeys, true) || !comparesTo(pod, other, t.MismatchLabelKeys, false) {
		return false
	}
	if len(t.Namespaces) == 0 && t.NamespaceSelector == nil {
		return other.Namespace == pod.Namespace
	}
	namespace := c.cache.entries[key{resource: c.kinds.namespace, name: other.Namespace}]
	return slices.Contains(t.Namespaces, other.Namespace) || namespace != nil && matches(t.NamespaceSelector, namespace.obj.GetLabels())
}

// comparesTo says whether those of the labels that a Pod has are all the same on another, or all differ.
func comparesTo(pod, other *corev1.Pod, labels []string, same bool) bool {
	return !slices.ContainsFunc(labels, func(label string) bool {
		value, has := pod.Labels[label]
		theirs, ok := other.Labels[label]
		return has && (ok && theirs == value) != same
	})
}

// byAffinity lets the first of a group of Pods that attract each other go anywhere.
func (c *constraints) byAffinity(pod *corev1.Pod) objection {
	attracted, repelled := affinityTerms(pod)
	isFriend := func(other *corev1.Pod) bool {
		return !slices.ContainsFunc(attracted, func(t corev1.PodAffinityTerm) bool { return !c.names(&t, pod, other) })
	}
	friendly, avoided, hostile := domains{}, domains{}, domains{}
	if len(attracted)+len(repelled) > 0 {
		for other := range c.placed(allOf(c.kinds.pod)) {
			for i := 0; i < len(attracted) && isFriend(other); i++ {
				c.mark(friendly, other, attracted[i].TopologyKey)
			}
			c.markNamed(avoided, repelled, pod, other, other)
		}
	}
	for _, other := range c.repelling {
		_, terms := affinityTerms(other)
		c.markNamed(hostile, terms, other, pod, other)
	}
	isFirst := len(friendly) == 0 && isFriend(pod)
	return func(node *corev1.Node) []string {
		switch {
		case slices.ContainsFunc(attracted, func(t corev1.PodAffinityTerm) bool {
			where, ok := domainOf(node, t.TopologyKey)
			return !ok || !friendly[where] && !isFirst
		}):
			return []string{"node(s) didn't match pod affinity rules"}
		case avoided.holds(node):
			return []string{"node(s) didn't match pod anti-affinity rules"}
		}
		return objectIf(hostile.holds(node), "node(s) didn't satisfy existing pods anti-affinity rules")
	}
}

// markNamed adds the domains of the placed Pod, for those terms of a Pod that name another.
func (c *constraints) markNamed(d domains, terms []corev1.PodAffinityTerm, pod, other, placed *corev1.Pod) {
	for i := range terms {
		if c.names(&terms[i], pod, other) {
			c.mark(d, placed, terms[i].TopologyKey)
		}
	}
}

func (c *constraints) bySpread(pod *corev1.Pod, nodes []*corev1.Node) objection {
	const reason = "node(s) didn't match pod topology spread constraints"
	rules := filter(pod.Spec.TopologySpreadConstraints, func(r corev1.TopologySpreadConstraint) bool { return r.WhenUnsatisfiable == corev1.DoNotSchedule })
	counts, fewest := make([]map[string]int32, len(rules)), make([]int32, len(rules))
	for i := range rules {
		counts[i] = c.countByDomain(pod, &rules[i], filter(nodes, func(node *corev1.Node) bool { return countsFor(pod, rules, &rules[i], node) }))
		if len(counts[i]) >= int(ptr.Deref(rules[i].MinDomains, 1)) {
			fewest[i] = slices.Min(slices.Collect(maps.Values(counts[i])))
		}
	}
	return func(node *corev1.Node) []string {
		for i, rule := range rules {
			value, ok := node.Labels[rule.TopologyKey]
			if !ok {
				return []string{reason + " (missing required label)"}
			}
			skew := counts[i][value] - fewest[i]
			if matches(rule.LabelSelector, pod.Labels) {
				skew++
			}
			if skew > rule.MaxSkew {
				return []string{reason}
			}
		}
		return nil
	}
}

// countsFor says whether a node is among those that one of a Pod's rules spreads it over.
func countsFor(pod *corev1.Pod, rules []corev1.TopologySpreadConstraint, rule *corev1.TopologySpreadConstraint, node *corev1.Node) bool {
	const honor, ignore = corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore
	return !slices.ContainsFunc(rules, func(r corev1.TopologySpreadConstraint) bool { return !metav1.HasLabel(node.ObjectMeta, r.TopologyKey) }) &&
		(ptr.Deref(rule.NodeAffinityPolicy, honor) == ignore || wantsNode(&pod.Spec, node)) &&
		(ptr.Deref(rule.NodeTaintsPolicy, ignore) == ignore || !repels(node, pod.Spec.Tolerations, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute))
}

// countByDomain counts the Pods that a rule selects. One that asks for nothing selects none.
func (c *constraints) countByDomain(pod *corev1.Pod, rule *corev1.TopologySpreadConstraint, nodes []*corev1.Node) map[string]int32 {
	selector := ptr.Deref(rule.LabelSelector, metav1.LabelSelector{})
	asks := len(selector.MatchLabels)+len(selector.MatchExpressions) > 0 ||
		slices.ContainsFunc(rule.MatchLabelKeys, func(label string) bool { return metav1.HasLabel(pod.ObjectMeta, label) })
	counts := map[string]int32{}
	for _, node := range nodes {
		counts[node.Labels[rule.TopologyKey]] += count(slices.Collect(c.placed(onNode(node.Name))), func(other *corev1.Pod) bool {
			return asks && other.Namespace == pod.Namespace && !isTerminating(other) &&
				matches(rule.LabelSelector, other.Labels) && comparesTo(pod, other, rule.MatchLabelKeys, true)
		})
	}
	return counts
}
