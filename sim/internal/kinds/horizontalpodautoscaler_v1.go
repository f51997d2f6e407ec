package kinds

import (
	"encoding/json"
	"maps"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
)

type autoscalerV1 = autoscalingv1.HorizontalPodAutoscaler

var horizontalPodAutoscalerV1 = define(definition[*autoscalerV1]{
	version: autoscalingv1.SchemeGroupVersion, resource: "horizontalpodautoscalers", shortNames: []string{"hpa"}, categories: inAll,
	defaults: func(h *autoscalerV1) {
		fillPointer(&h.Spec.MinReplicas, 1)
		if len(remainderOf(h).Metrics) == 0 {
			fillPointer(&h.Spec.TargetCPUUtilizationPercentage, defaultCPUPercent)
		}
	},
	status: &subresource[*autoscalerV1]{},
	view:   viewOf(horizontalPodAutoscaler, autoscalerFromV1, autoscalerToV1),
})

// v2Annotation carries an autoscalerRemainder through autoscaling/v1, so that a v1 client loses nothing.
const v2Annotation = "autoscaling.alpha.kubernetes.io/v2"

// An autoscalerRemainder is what autoscaling/v1 has no fields for.
type autoscalerRemainder struct {
	Metrics        []autoscalingv2.MetricSpec                       `json:"metrics,omitempty"`
	Behavior       *autoscalingv2.HorizontalPodAutoscalerBehavior   `json:"behavior,omitempty"`
	CurrentMetrics []autoscalingv2.MetricStatus                     `json:"currentMetrics,omitempty"`
	Conditions     []autoscalingv2.HorizontalPodAutoscalerCondition `json:"conditions,omitempty"`
}

func autoscalerToV1(h *autoscaler) *autoscalerV1 {
	out := &autoscalerV1{
		ObjectMeta: h.ObjectMeta,
		Spec: autoscalingv1.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv1.CrossVersionObjectReference(h.Spec.ScaleTargetRef),
			MinReplicas:    h.Spec.MinReplicas, MaxReplicas: h.Spec.MaxReplicas,
		},
		Status: autoscalingv1.HorizontalPodAutoscalerStatus{
			ObservedGeneration: h.Status.ObservedGeneration, LastScaleTime: h.Status.LastScaleTime,
			CurrentReplicas: h.Status.CurrentReplicas, DesiredReplicas: h.Status.DesiredReplicas,
		},
	}
	rest := autoscalerRemainder{Behavior: h.Spec.Behavior, CurrentMetrics: h.Status.CurrentMetrics, Conditions: h.Status.Conditions}
	for _, metric := range h.Spec.Metrics {
		if r := metric.Resource; r != nil && r.Name == corev1.ResourceCPU && r.Target.AverageUtilization != nil {
			out.Spec.TargetCPUUtilizationPercentage = r.Target.AverageUtilization
		} else {
			rest.Metrics = append(rest.Metrics, metric)
		}
	}
	if encoded, err := json.Marshal(rest); err == nil && string(encoded) != "{}" {
		out.Annotations = with(out.Annotations, v2Annotation, string(encoded))
	}
	return out
}

func remainderOf(h *autoscalerV1) (rest autoscalerRemainder) {
	_ = json.Unmarshal([]byte(h.Annotations[v2Annotation]), &rest) // absent or damaged: nothing to restore
	return rest
}

func autoscalerFromV1(h *autoscalerV1) *autoscaler {
	rest := remainderOf(h)
	if percent := h.Spec.TargetCPUUtilizationPercentage; percent != nil {
		rest.Metrics = append(rest.Metrics, cpuMetric(*percent))
	}
	out := &autoscaler{
		ObjectMeta: h.ObjectMeta,
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference(h.Spec.ScaleTargetRef),
			MinReplicas:    h.Spec.MinReplicas, MaxReplicas: h.Spec.MaxReplicas, Metrics: rest.Metrics, Behavior: rest.Behavior,
		},
		Status: autoscalingv2.HorizontalPodAutoscalerStatus{
			ObservedGeneration: h.Status.ObservedGeneration, LastScaleTime: h.Status.LastScaleTime,
			CurrentReplicas: h.Status.CurrentReplicas, DesiredReplicas: h.Status.DesiredReplicas,
			CurrentMetrics: rest.CurrentMetrics, Conditions: rest.Conditions,
		},
	}
	out.Annotations = maps.Clone(h.Annotations)
	delete(out.Annotations, v2Annotation)
	defaultAutoscaler(out)
	return out
}
