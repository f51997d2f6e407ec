package kinds

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	netutils "k8s.io/utils/net"
	"k8s.io/utils/ptr"
)

var pod = define(definition[*corev1.Pod]{
	version: corev1.SchemeGroupVersion, resource: "pods", shortNames: []string{"po"}, categories: inAll,
	defaults:       defaultPod,
	prepareCreate:  preparePod,
	newGeneration:  specChanged[*corev1.Pod],
	validate:       validatePod,
	validateCreate: validateNewPod,
	validateUpdate: validatePodUpdate,
	status: &subresource[*corev1.Pod]{
		prepare: preparePodStatus, validate: validatePodStatus,
		resets: []string{"metadata.deletionTimestamp", "metadata.ownerReferences"},
	},
	subresources: []subresource[*corev1.Pod]{ephemeralContainers, resize},
	deletion:     Deletion{ReturnsObject: true, GracePeriod: podGracePeriod},
	fields:       podFields,
	columns:      podColumns,
})

// IsPodReady reports whether a Pod's condition Ready is true.
func IsPodReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func defaultPod(pod *corev1.Pod) {
	defaultPodSpec(&pod.Spec)
	fillPointer(&pod.Spec.EnableServiceLinks, corev1.DefaultEnableServiceLinks)
	if *pod.Spec.TerminationGracePeriodSeconds < 0 {
		pod.Spec.TerminationGracePeriodSeconds = ptr.To[int64](1)
	}
	eachContainer(&pod.Spec, func(c *corev1.Container) {
		for name, limit := range c.Resources.Limits {
			fillKey(&c.Resources.Requests, name, limit)
		}
		for i := 0; pod.Spec.HostNetwork && i < len(c.Ports); i++ {
			fill(&c.Ports[i].HostPort, c.Ports[i].ContainerPort)
		}
	})
	if whole := pod.Spec.Resources; whole != nil {
		defaultPodRequests(whole, pod.Spec.Containers)
	}
	alignPodIPs(&pod.Status)
}

// defaultPodRequests gives a Pod with limits of its own the sum of its containers' requests, or else those limits.
func defaultPodRequests(whole *corev1.ResourceRequirements, containers []corev1.Container) {
	if len(whole.Limits) == 0 {
		return
	}
	sums := corev1.ResourceList{}
	for _, name := range computeResources {
		for _, c := range containers {
			if request, ok := c.Resources.Requests[name]; ok {
				sum := sums[name]
				sum.Add(request)
				sums[name] = sum
			}
		}
	}
	fillResources(&whole.Requests, sums)
	fillResources(&whole.Requests, whole.Limits)
}

// alignPodIPs makes podIP the first of podIPs. Where they disagree, podIP wins.
func alignPodIPs(status *corev1.PodStatus) {
	if len(status.PodIPs) > 0 {
		fill(&status.PodIP, status.PodIPs[0].IP)
	}
	if status.PodIP != "" && (len(status.PodIPs) == 0 || status.PodIPs[0].IP != status.PodIP) {
		status.PodIPs = []corev1.PodIP{{IP: status.PodIP}}
	}
}

func preparePod(pod *corev1.Pod) {
	pod.Status = corev1.PodStatus{Phase: corev1.PodPending, QOSClass: qosClass(&pod.Spec)}
	if len(pod.Spec.SchedulingGates) > 0 {
		pod.Status.Conditions = []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonSchedulingGated,
			Message: "Scheduling is blocked due to non-empty scheduling gates", LastTransitionTime: now(),
		}}
	}
}

// now is the time as the API stores it, in whole seconds.
func now() metav1.Time { return metav1.Now().Rfc3339Copy() }

var computeResources = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}

func qosClass(spec *corev1.PodSpec) corev1.PodQOSClass {
	asksForAny, guaranteed := false, true
	weigh := func(resources corev1.ResourceRequirements) {
		for _, name := range computeResources {
			request, limit := resources.Requests[name], resources.Limits[name]
			asksForAny = asksForAny || request.Sign() > 0 || limit.Sign() > 0
			guaranteed = guaranteed && limit.Sign() > 0 && request.Cmp(limit) == 0
		}
	}
	if spec.Resources != nil {
		weigh(*spec.Resources)
	} else {
		eachContainer(spec, func(c *corev1.Container) { weigh(c.Resources) })
	}
	switch {
	case !asksForAny:
		return corev1.PodQOSBestEffort
	case guaranteed:
		return corev1.PodQOSGuaranteed
	}
	return corev1.PodQOSBurstable
}

func preparePodStatus(pod, old *corev1.Pod) {
	pod.DeletionTimestamp, pod.OwnerReferences = old.DeletionTimestamp, old.OwnerReferences
	fill(&pod.Status.QOSClass, old.Status.QOSClass)
	fill(&pod.Status.ObservedGeneration, old.Status.ObservedGeneration)
}

func validatePodStatus(pod, _ *corev1.Pod, c *check) {
	if ips := pod.Status.PodIPs; len(ips) > 2 || len(ips) == 2 && netutils.IPFamilyOfString(ips[0].IP) == netutils.IPFamilyOfString(ips[1].IP) {
		c.invalid(field.NewPath("status", "podIPs"), ips, "may specify no more than one IP for each IP family")
	}
}

func validatePod(pod *corev1.Pod, c *check) {
	c.podSpec(specPath, &pod.Spec)
	for i, container := range pod.Spec.Containers {
		if container.Image != strings.TrimSpace(container.Image) {
			c.invalid(specPath.Child("containers").Index(i).Child("image"), container.Image, "must not have leading or trailing whitespace")
		}
	}
}

func validateNewPod(pod *corev1.Pod, c *check) {
	if len(pod.Spec.EphemeralContainers) > 0 {
		c.forbidden(specPath.Child("ephemeralContainers"), "cannot be set on create")
	}
	if pod.Spec.NodeName != "" && len(pod.Spec.SchedulingGates) > 0 {
		c.forbidden(specPath.Child("nodeName"), "cannot be set until all schedulingGates have been cleared")
	}
}

// podGracePeriod is zero for a Pod that no kubelet runs.
func podGracePeriod(obj Object, requested *int64) int64 {
	pod := obj.(*corev1.Pod)
	if pod.Spec.NodeName == "" || slices.Contains([]corev1.PodPhase{corev1.PodSucceeded, corev1.PodFailed}, pod.Status.Phase) {
		return 0
	}
	seconds := ptr.Deref(requested, ptr.Deref(pod.Spec.TerminationGracePeriodSeconds, 0))
	if seconds < 0 {
		return 1
	}
	return seconds
}

func podFields(pod *corev1.Pod) fields.Set {
	return fields.Set{
		"spec.nodeName":            pod.Spec.NodeName,
		"spec.restartPolicy":       string(pod.Spec.RestartPolicy),
		"spec.schedulerName":       pod.Spec.SchedulerName,
		"spec.serviceAccountName":  pod.Spec.ServiceAccountName,
		"spec.hostNetwork":         strconv.FormatBool(pod.Spec.HostNetwork),
		"status.phase":             string(pod.Status.Phase),
		"status.podIP":             pod.Status.PodIP,
		"status.nominatedNodeName": pod.Status.NominatedNodeName,
	}
}
