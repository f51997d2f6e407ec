package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// status returns the Pod's status with all that the kubelet owns brought up to date. A Pod that has
// ended keeps its status, whoever ended it.
func (b *sandbox) status(pod *corev1.Pod, hostIP string) *corev1.PodStatus {
	status := pod.Status.DeepCopy()
	status.ObservedGeneration = pod.Generation
	if hasEnded(pod) {
		return status
	}
	status.Phase, status.StartTime = b.phase(), ptr.To(stamp(b.admitted))
	if b.overdue {
		status.Reason, status.Message = "DeadlineExceeded", "Pod was active on the node longer than the specified deadline"
	}
	b.setAddresses(status, pod.Spec.HostNetwork, hostIP)
	status.InitContainerStatuses, status.ContainerStatuses = nil, nil
	for i := range pod.Spec.InitContainers {
		status.InitContainerStatuses = append(status.InitContainerStatuses, b.initContainerStatus(pod, &pod.Spec.InitContainers[i]))
	}
	for i := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, b.containerStatus(pod, &pod.Spec.Containers[i]))
	}
	slices.SortFunc(status.ContainerStatuses, func(a, b corev1.ContainerStatus) int { return strings.Compare(a.Name, b.Name) })
	b.setConditions(status, pod)
	return status
}

func (b *sandbox) phase() corev1.PodPhase {
	switch {
	case b.state == creating:
		return corev1.PodPending
	case b.state != exited:
		return corev1.PodRunning
	case b.lastExit.ExitCode == 0 && !b.overdue:
		return corev1.PodSucceeded
	}
	return corev1.PodFailed
}

func (b *sandbox) setAddresses(status *corev1.PodStatus, hostNetwork bool, hostIP string) {
	if hostIP != "" {
		status.HostIP, status.HostIPs = hostIP, []corev1.HostIP{{IP: hostIP}}
	}
	address := b.address
	if hostNetwork {
		address = hostIP
	}
	if address != "" {
		status.PodIP, status.PodIPs = address, []corev1.PodIP{{IP: address}}
	}
}

func (b *sandbox) containerStatus(pod *corev1.Pod, container *corev1.Container) corev1.ContainerStatus {
	status := corev1.ContainerStatus{
		Name: container.Name, Image: container.Image, Ready: b.ready, Started: ptr.To(b.state == running), RestartCount: b.restarts,
	}
	last := b.lastExit
	switch b.state {
	case creating:
		status.State.Waiting = cmp.Or(b.obstacle.DeepCopy(), &corev1.ContainerStateWaiting{Reason: containerCreating})
		return status
	case running:
		status.State.Running = &corev1.ContainerStateRunning{StartedAt: stamp(b.since)}
	case backingOff:
		status.State.Waiting = cmp.Or(b.obstacle.DeepCopy(), &corev1.ContainerStateWaiting{
			Reason: "CrashLoopBackOff", Message: fmt.Sprintf("back-off %s restarting failed container=%s", b.restartDelay(), container.Name),
		})
	case exited:
		status.State.Terminated, last = b.lastExit.DeepCopy(), b.earlierExit
	}
	status.LastTerminationState.Terminated = last.DeepCopy()
	identify(&status, pod)
	return status
}

// identify gives a container that has started the IDs that a runtime would.
func identify(status *corev1.ContainerStatus, pod *corev1.Pod) {
	status.ImageID = fmt.Sprintf("sha256:%064x", hash64(0, status.Image))
	status.ContainerID = fmt.Sprintf("containerd://%064x", hash64(uint64(status.RestartCount), string(pod.UID)+status.Name))
}

// initContainerStatus has init containers succeed at once, and sidecars run for as long as the Pod.
func (b *sandbox) initContainerStatus(pod *corev1.Pod, container *corev1.Container) corev1.ContainerStatus {
	status := corev1.ContainerStatus{Name: container.Name, Image: container.Image, Ready: b.state != creating, Started: ptr.To(false)}
	sidecar := ptr.Deref(container.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
	switch started := stamp(b.admitted); {
	case b.state == creating:
		status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "PodInitializing"}
		return status
	case sidecar && b.state != exited:
		status.Started, status.State.Running = ptr.To(true), &corev1.ContainerStateRunning{StartedAt: started}
	default:
		status.Ready, status.State.Terminated = !sidecar, &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: started, FinishedAt: started}
	}
	identify(&status, pod)
	return status
}

func (b *sandbox) setConditions(status *corev1.PodStatus, pod *corev1.Pod) {
	set := func(t corev1.PodConditionType, holds bool, reason, message string) {
		if holds {
			reason, message = "", ""
		}
		setPodCondition(status, corev1.PodCondition{
			Type: t, Status: conditionStatus(holds), Reason: reason, Message: message, ObservedGeneration: pod.Generation,
		})
	}
	set(corev1.PodReadyToStartContainers, b.state == running || b.state == backingOff, "", "")
	set(corev1.PodInitialized, b.state != creating || len(pod.Spec.InitContainers) == 0, "ContainersNotInitialized", "")
	reason, message := b.whyUnready(status)
	if gate := unmetGate(pod); b.ready && gate != "" {
		set(corev1.PodReady, false, "ReadinessGatesNotReady", fmt.Sprintf("the condition of readiness gate %q is not True", gate))
	} else {
		set(corev1.PodReady, b.ready, reason, message)
	}
	set(corev1.ContainersReady, b.ready, reason, message)
	set(corev1.PodScheduled, true, "", "")
}

func (b *sandbox) whyUnready(status *corev1.PodStatus) (reason, message string) {
	switch {
	case b.ready:
		return "", ""
	case status.Phase == corev1.PodSucceeded:
		return "PodCompleted", ""
	case status.Phase == corev1.PodFailed:
		return "PodFailed", ""
	}
	names := make([]string, len(status.ContainerStatuses))
	for i := range names {
		names[i] = status.ContainerStatuses[i].Name
	}
	return "ContainersNotReady", fmt.Sprintf("containers with unready status: %s", names)
}

func unmetGate(pod *corev1.Pod) corev1.PodConditionType {
	for _, gate := range pod.Spec.ReadinessGates {
		if condition := podCondition(&pod.Status, gate.ConditionType); condition == nil || condition.Status != corev1.ConditionTrue {
			return gate.ConditionType
		}
	}
	return ""
}
