package builtin

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// backendBatch is how long the changes to a Service's Pods are gathered, as with the real
// controllers' batch period. Pods that start together then cost one write.
const backendBatch = 250 * time.Millisecond

// observeBackends queues the Services whose endpoints a change to a Service or a Pod may alter.
func (a *Actor) observeBackends(change *apiserver.Change) {
	switch change.Resource {
	case a.kinds.service:
		a.enqueue(changedKey(change))
	case a.kinds.pod:
		if change.Type != watch.Added && !maps.Equal(change.Old.GetLabels(), change.New.GetLabels()) {
			a.enqueueServicesOf(change.Old)
		}
		a.enqueueServicesOf(change.New)
	}
}

func (a *Actor) enqueueServicesOf(pod kinds.Object) {
	if pod.(*corev1.Pod).Status.PodIP != "" {
		for _, e := range a.cache.selecting(a.kinds.service, pod) {
			a.enqueueAfter(e.key, backendBatch)
		}
	}
}

func selectsPods(service *corev1.Service) bool {
	return len(service.Spec.Selector) > 0 && service.Spec.Type != corev1.ServiceTypeExternalName
}

// A backendGroup is those of a Service's Pods that serve it on the same ports.
type backendGroup struct {
	ports []corev1.EndpointPort
	pods  []*corev1.Pod
}

// backends returns the Pods that a Service selects and that hold an address.
func (a *Actor) backends(service *corev1.Service) []backendGroup {
	selected := a.cache.collect(nil, a.cache.candidates(a.kinds.pod, service), func(e *entry) bool {
		pod := e.obj.(*corev1.Pod)
		return pod.Status.PodIP != "" && !hasEnded(pod) && hasLabels(pod.Labels, service.Spec.Selector)
	})
	var groups []backendGroup
	for _, pod := range objectsOf[*corev1.Pod](sortEntries(selected)) {
		ports := portsOf(service, pod)
		i := slices.IndexFunc(groups, func(g backendGroup) bool { return slices.Equal(g.ports, ports) })
		if i < 0 {
			i, groups = len(groups), append(groups, backendGroup{ports: ports})
		}
		groups[i].pods = append(groups[i].pods, pod)
	}
	return groups
}

// portsOf leaves out the ports whose named target the Pod lacks.
func portsOf(service *corev1.Service, pod *corev1.Pod) []corev1.EndpointPort {
	var ports []corev1.EndpointPort
	for _, port := range service.Spec.Ports {
		if number := targetPort(port, pod); number != 0 {
			ports = append(ports, corev1.EndpointPort{Name: port.Name, Port: number, Protocol: port.Protocol, AppProtocol: port.AppProtocol})
		}
	}
	return ports
}

func targetPort(port corev1.ServicePort, pod *corev1.Pod) int32 {
	if port.TargetPort.Type == intstr.Int {
		return port.TargetPort.IntVal
	}
	for _, container := range runningContainers(pod) {
		for _, candidate := range container.Ports {
			if candidate.Name == port.TargetPort.StrVal && candidate.Protocol == port.Protocol {
				return candidate.ContainerPort
			}
		}
	}
	return 0
}

// hostnameIn returns the name that a Pod has in a Service's domain, or "".
func hostnameIn(service *corev1.Service, pod *corev1.Pod) string {
	if pod.Spec.Subdomain == service.Name {
		return pod.Spec.Hostname
	}
	return ""
}

func podReference(pod *corev1.Pod) *corev1.ObjectReference {
	return &corev1.ObjectReference{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID}
}

// endpointLabels returns a Service's labels, with the one that marks it as headless if it is.
func endpointLabels(service *corev1.Service, managerLabel, manager string) map[string]string {
	labels := withEntry(service.Labels, managerLabel, manager)
	delete(labels, corev1.IsHeadlessService)
	if service.Spec.ClusterIP == corev1.ClusterIPNone {
		labels[corev1.IsHeadlessService] = ""
	}
	return labels
}
