package kinds

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

var podColumns = nameAndAge(
	text("Ready", readyContainers),
	text("Status", podSummary),
	text("Restarts", restarts),
	wide(text("IP", func(p *corev1.Pod) string { return cmp.Or(p.Status.PodIP, none) })),
	wide(text("Node", func(p *corev1.Pod) string { return cmp.Or(p.Spec.NodeName, none) })),
	wide(text("Nominated Node", func(p *corev1.Pod) string { return cmp.Or(p.Status.NominatedNodeName, none) })),
	wide(text("Readiness Gates", readinessGates)),
)

func readyContainers(pod *corev1.Pod) string {
	ready, total := 0, len(pod.Spec.Containers)
	for i := range pod.Spec.InitContainers {
		total += count(isSidecar(&pod.Spec.InitContainers[i]))
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		ready += count(status.Ready && status.State.Running != nil)
	}
	return ratio(ready, total)
}

func podSummary(pod *corev1.Pod) string {
	if pod.DeletionTimestamp != nil && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed {
		return "Terminating"
	}
	for _, status := range pod.Status.ContainerStatuses {
		if waiting := status.State.Waiting; waiting != nil && waiting.Reason != "" {
			return waiting.Reason
		}
		if ended := status.State.Terminated; ended != nil {
			return cmp.Or(ended.Reason, fmt.Sprintf("ExitCode:%d", ended.ExitCode))
		}
	}
	if podCondition(pod, corev1.PodScheduled).Reason == corev1.PodReasonSchedulingGated {
		return corev1.PodReasonSchedulingGated
	}
	return cmp.Or(pod.Status.Reason, string(pod.Status.Phase))
}

func podCondition(pod *corev1.Pod, conditionType corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == conditionType {
			return condition
		}
	}
	return corev1.PodCondition{}
}

func restarts(pod *corev1.Pod) string {
	total := 0
	for _, status := range pod.Status.ContainerStatuses {
		total += int(status.RestartCount)
	}
	return strconv.Itoa(total)
}

func readinessGates(pod *corev1.Pod) string {
	if len(pod.Spec.ReadinessGates) == 0 {
		return none
	}
	open := 0
	for _, gate := range pod.Spec.ReadinessGates {
		open += count(podCondition(pod, gate.ConditionType).Status == corev1.ConditionTrue)
	}
	return ratio(open, len(pod.Spec.ReadinessGates))
}
