package kinds

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (c *check) podSpec(path *field.Path, spec *corev1.PodSpec) {
	volumes := c.volumes(path.Child("volumes"), spec.Volumes)
	c.containers(path, spec, volumes)
	oneOf(c, path.Child("restartPolicy"), spec.RestartPolicy,
		corev1.RestartPolicyAlways, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)
	c.podSecurityContext(path.Child("securityContext"), spec.SecurityContext)
	c.podDNS(path, spec)
	c.podScheduling(path, spec)
	c.podOptions(path, spec)
	c.hostNamespaces(path, spec)
	c.optionalText(path.Child("serviceAccountName"), spec.ServiceAccountName, validation.IsDNS1123Subdomain)
	if seconds := spec.ActiveDeadlineSeconds; seconds != nil && (*seconds < 1 || *seconds > math.MaxInt32) {
		c.invalid(path.Child("activeDeadlineSeconds"), *seconds, validation.InclusiveRangeError(1, math.MaxInt32))
	}
}

func (c *check) podDNS(path *field.Path, spec *corev1.PodSpec) {
	oneOf(c, path.Child("dnsPolicy"), spec.DNSPolicy,
		corev1.DNSClusterFirstWithHostNet, corev1.DNSClusterFirst, corev1.DNSDefault, corev1.DNSNone)
	if spec.DNSPolicy == corev1.DNSNone && spec.DNSConfig == nil {
		c.required(path.Child("dnsConfig"), "must provide `dnsConfig` when `dnsPolicy` is None")
	}
	for i, alias := range spec.HostAliases {
		c.address(path.Child("hostAliases").Index(i).Child("ip"), alias.IP)
	}
	c.optionalText(path.Child("hostname"), spec.Hostname, validation.IsDNS1123Label)
	c.optionalText(path.Child("subdomain"), spec.Subdomain, validation.IsDNS1123Label)
}

func (c *check) podScheduling(path *field.Path, spec *corev1.PodSpec) {
	c.labels(path.Child("nodeSelector"), spec.NodeSelector)
	c.optionalText(path.Child("nodeName"), spec.NodeName, validation.IsDNS1123Subdomain)
	c.optionalText(path.Child("priorityClassName"), spec.PriorityClassName, validation.IsDNS1123Subdomain)
	for i, toleration := range spec.Tolerations {
		c.toleration(path.Child("tolerations").Index(i), toleration)
	}
	for i, constraint := range spec.TopologySpreadConstraints {
		c.spreadConstraint(path.Child("topologySpreadConstraints").Index(i), constraint)
	}
	if spec.Affinity != nil {
		c.affinity(path.Child("affinity"), spec.Affinity)
	}
}

var taintEffects = []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}

func (c *check) toleration(path *field.Path, t corev1.Toleration) {
	c.optionalText(path.Child("key"), t.Key, validation.IsQualifiedName)
	if t.Key == "" && t.Operator != corev1.TolerationOpExists {
		c.invalid(path.Child("operator"), t.Operator, "operator must be Exists when `key` is empty, which means \"match all values and all keys\"")
	}
	if t.Operator == corev1.TolerationOpExists && t.Value != "" {
		c.invalid(path.Child("operator"), t, "value must be empty when `operator` is 'Exists'")
	}
	if t.Operator == "" || t.Operator == corev1.TolerationOpEqual {
		c.optionalText(path.Child("operator"), t.Value, validation.IsValidLabelValue)
	}
	if t.Operator != "" {
		oneOf(c, path.Child("operator"), t.Operator, corev1.TolerationOpEqual, corev1.TolerationOpExists)
	}
	if t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute {
		c.invalid(path.Child("effect"), t.Effect, "effect must be 'NoExecute' when `tolerationSeconds` is set")
	}
	if t.Effect != "" {
		oneOf(c, path.Child("effect"), t.Effect, taintEffects...)
	}
}

func (c *check) spreadConstraint(path *field.Path, constraint corev1.TopologySpreadConstraint) {
	positive(c, path.Child("maxSkew"), &constraint.MaxSkew)
	positive(c, path.Child("minDomains"), constraint.MinDomains)
	nilOrOneOf(c, path.Child("nodeAffinityPolicy"), constraint.NodeAffinityPolicy, corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore)
	nilOrOneOf(c, path.Child("nodeTaintsPolicy"), constraint.NodeTaintsPolicy, corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore)
	if len(constraint.MatchLabelKeys) > 0 && constraint.LabelSelector == nil {
		c.forbidden(path.Child("matchLabelKeys"), "must not be specified when labelSelector is not set")
	}
	c.topologyKey(path, constraint.TopologyKey)
	c.selector(path.Child("labelSelector"), constraint.LabelSelector)
	oneOf(c, path.Child("whenUnsatisfiable"), constraint.WhenUnsatisfiable, corev1.DoNotSchedule, corev1.ScheduleAnyway)
}

func (c *check) topologyKey(parent *field.Path, key string) {
	if key == "" {
		c.required(parent.Child("topologyKey"), "can not be empty")
	}
}

const (
	requiredTerms  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredTerms = "preferredDuringSchedulingIgnoredDuringExecution"
)

func (c *check) affinity(path *field.Path, affinity *corev1.Affinity) {
	if a := affinity.NodeAffinity; a != nil {
		c.nodeAffinity(path.Child("nodeAffinity"), a)
	}
	if a := affinity.PodAffinity; a != nil {
		c.podAffinity(path.Child("podAffinity"), a)
	}
	if a := affinity.PodAntiAffinity; a != nil {
		c.podAffinity(path.Child("podAntiAffinity"), (*corev1.PodAffinity)(a))
	}
}

func (c *check) nodeAffinity(path *field.Path, a *corev1.NodeAffinity) {
	if selector := a.RequiredDuringSchedulingIgnoredDuringExecution; selector != nil {
		c.nodeTerms(path.Child(requiredTerms, "nodeSelectorTerms"), selector.NodeSelectorTerms)
	}
	for i, term := range a.PreferredDuringSchedulingIgnoredDuringExecution {
		c.weight(path.Child(preferredTerms).Index(i), term.Weight)
	}
}

func (c *check) nodeTerms(path *field.Path, terms []corev1.NodeSelectorTerm) {
	if len(terms) == 0 {
		c.required(path, "must have at least one node selector term")
	}
	for i, term := range terms {
		for j, requirement := range term.MatchExpressions {
			c.nodeRequirement(path.Index(i).Child("matchExpressions").Index(j), requirement)
		}
		for j, requirement := range term.MatchFields {
			at := path.Index(i).Child("matchFields").Index(j)
			oneOf(c, at.Child("key"), requirement.Key, "metadata.name")
			if requirement.Operator != corev1.NodeSelectorOpIn && requirement.Operator != corev1.NodeSelectorOpNotIn {
				c.invalid(at.Child("operator"), requirement.Operator, "not a valid selector operator")
			} else if len(requirement.Values) != 1 {
				c.required(at.Child("values"), "must be only one value when `operator` is 'In' or 'NotIn' for node field selector")
			}
		}
	}
}

func (c *check) nodeRequirement(path *field.Path, r corev1.NodeSelectorRequirement) {
	c.invalid(path.Child("key"), r.Key, validation.IsQualifiedName(r.Key)...)
	switch r.Operator {
	case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn, corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
		if len(r.Values) == 0 {
			c.required(path.Child("values"), "must be specified when `operator` is '"+string(r.Operator)+"'")
		}
	case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
		if len(r.Values) > 0 {
			c.forbidden(path.Child("values"), "may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
		}
	default:
		c.invalid(path.Child("operator"), r.Operator, "not a valid selector operator")
	}
}

func (c *check) podAffinityTerm(path *field.Path, term corev1.PodAffinityTerm) {
	c.selector(path.Child("labelSelector"), term.LabelSelector)
	c.topologyKey(path, term.TopologyKey)
	c.optionalText(path.Child("topologyKey"), term.TopologyKey, validation.IsQualifiedName)
}

func (c *check) podAffinity(path *field.Path, a *corev1.PodAffinity) {
	for i, term := range a.RequiredDuringSchedulingIgnoredDuringExecution {
		c.podAffinityTerm(path.Child(requiredTerms).Index(i), term)
	}
	for i, term := range a.PreferredDuringSchedulingIgnoredDuringExecution {
		at := path.Child(preferredTerms).Index(i)
		c.weight(at, term.Weight)
		c.podAffinityTerm(at.Child("podAffinityTerm"), term.PodAffinityTerm)
	}
}

func (c *check) weight(parent *field.Path, weight int32) {
	if weight < 1 || weight > 100 {
		c.invalid(parent.Child("weight"), weight, "must be in the range 1-100")
	}
}
