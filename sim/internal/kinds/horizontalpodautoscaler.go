package kinds

import (
	"strconv"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

type autoscaler = autoscalingv2.HorizontalPodAutoscaler

var horizontalPodAutoscaler = define(definition[*autoscaler]{
	version: autoscalingv2.SchemeGroupVersion, resource: "horizontalpodautoscalers", shortNames: []string{"hpa"}, categories: inAll,
	defaults: defaultAutoscaler,
	validate: validateAutoscaler,
	status:   &subresource[*autoscaler]{},
	columns: nameAndAge(
		text("Reference", func(h *autoscaler) string { return h.Spec.ScaleTargetRef.Kind + "/" + h.Spec.ScaleTargetRef.Name }),
		text("MinPods", func(h *autoscaler) string { return strconv.Itoa(int(*h.Spec.MinReplicas)) }),
		number("MaxPods", func(h *autoscaler) int32 { return h.Spec.MaxReplicas }),
		number("Replicas", func(h *autoscaler) int32 { return h.Status.CurrentReplicas }),
	),
})

const defaultCPUPercent = 80

func defaultAutoscaler(h *autoscaler) {
	fillPointer(&h.Spec.MinReplicas, 1)
	if len(h.Spec.Metrics) == 0 {
		h.Spec.Metrics = []autoscalingv2.MetricSpec{cpuMetric(defaultCPUPercent)}
	}
	if behavior := h.Spec.Behavior; behavior != nil {
		defaultScaling(&behavior.ScaleUp, scalingPolicy(autoscalingv2.PodsScalingPolicy, 4), scalingPolicy(autoscalingv2.PercentScalingPolicy, 100))
		fillPointer(&behavior.ScaleUp.StabilizationWindowSeconds, 0)
		defaultScaling(&behavior.ScaleDown, scalingPolicy(autoscalingv2.PercentScalingPolicy, 100))
	}
}

func cpuMetric(percent int32) autoscalingv2.MetricSpec {
	return autoscalingv2.MetricSpec{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{
		Name:   corev1.ResourceCPU,
		Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: ptr.To(percent)},
	}}
}

func scalingPolicy(policyType autoscalingv2.HPAScalingPolicyType, value int32) autoscalingv2.HPAScalingPolicy {
	return autoscalingv2.HPAScalingPolicy{Type: policyType, Value: value, PeriodSeconds: 15}
}

func defaultScaling(rules **autoscalingv2.HPAScalingRules, policies ...autoscalingv2.HPAScalingPolicy) {
	fillPointer(rules, autoscalingv2.HPAScalingRules{})
	fillPointer(&(*rules).SelectPolicy, autoscalingv2.MaxChangePolicySelect)
	if (*rules).Policies == nil {
		(*rules).Policies = policies
	}
}

func validateAutoscaler(h *autoscaler, c *check) {
	least, most := *h.Spec.MinReplicas, h.Spec.MaxReplicas
	if least < 1 {
		c.invalid(specPath.Child("minReplicas"), least, "must be greater than or equal to 1")
	}
	if most < 1 {
		c.invalid(specPath.Child("maxReplicas"), most, "must be greater than 0")
	}
	if most < least {
		c.invalid(specPath.Child("maxReplicas"), most, "must be greater than or equal to `minReplicas`")
	}
	c.requiredText(specPath.Child("scaleTargetRef", "kind"), h.Spec.ScaleTargetRef.Kind)
	c.requiredText(specPath.Child("scaleTargetRef", "name"), h.Spec.ScaleTargetRef.Name)
	for i, metric := range h.Spec.Metrics {
		c.metric(specPath.Child("metrics").Index(i), metric)
	}
	if behavior := h.Spec.Behavior; behavior != nil {
		c.scaling(specPath.Child("behavior", "scaleUp"), behavior.ScaleUp)
		c.scaling(specPath.Child("behavior", "scaleDown"), behavior.ScaleDown)
	}
}

func (c *check) scaling(path *field.Path, rules *autoscalingv2.HPAScalingRules) {
	const longestWindow, longestPeriod = 3600, 1800
	c.invalid(path.Child("stabilizationWindowSeconds"), rules.StabilizationWindowSeconds,
		validation.IsInRange(int(ptr.Deref(rules.StabilizationWindowSeconds, 0)), 0, longestWindow)...)
	nilOrOneOf(c, path.Child("selectPolicy"), rules.SelectPolicy,
		autoscalingv2.DisabledPolicySelect, autoscalingv2.MaxChangePolicySelect, autoscalingv2.MinChangePolicySelect)
	for i, policy := range rules.Policies {
		at := path.Child("policies").Index(i)
		oneOf(c, at.Child("type"), policy.Type, autoscalingv2.PercentScalingPolicy, autoscalingv2.PodsScalingPolicy)
		positive(c, at.Child("value"), &policy.Value)
		c.invalid(at.Child("periodSeconds"), policy.PeriodSeconds, validation.IsInRange(int(policy.PeriodSeconds), 1, longestPeriod)...)
	}
}

func (c *check) metric(path *field.Path, m autoscalingv2.MetricSpec) {
	sources := map[autoscalingv2.MetricSourceType]bool{
		autoscalingv2.ContainerResourceMetricSourceType: m.ContainerResource != nil,
		autoscalingv2.ExternalMetricSourceType:          m.External != nil,
		autoscalingv2.ObjectMetricSourceType:            m.Object != nil,
		autoscalingv2.PodsMetricSourceType:              m.Pods != nil,
		autoscalingv2.ResourceMetricSourceType:          m.Resource != nil,
	}
	oneOf(c, path.Child("type"), m.Type, sortedKeys(sources)...)
	for _, source := range sortedKeys(sources) {
		if sources[source] != (source == m.Type) {
			c.forbidden(path, "must populate the given metric source only")
		}
	}
	if r := m.Resource; r != nil {
		c.resourceTarget(path.Child("resource", "target"), r.Target)
	}
}

func (c *check) resourceTarget(path *field.Path, target autoscalingv2.MetricTarget) {
	oneOf(c, path.Child("type"), target.Type, autoscalingv2.UtilizationMetricType, autoscalingv2.ValueMetricType, autoscalingv2.AverageValueMetricType)
	positive(c, path.Child("averageUtilization"), target.AverageUtilization)
	if target.Value != nil && target.Value.Sign() <= 0 {
		c.invalid(path.Child("value"), target.Value, "must be positive")
	}
	if target.AverageUtilization != nil && target.AverageValue != nil {
		c.forbidden(path.Child("averageValue"), "may not set both a target raw value and a target utilization")
	} else if target.AverageUtilization == nil && target.AverageValue == nil {
		c.required(path.Child("averageUtilization"), "must set either a target raw value or a target utilization")
	}
}
