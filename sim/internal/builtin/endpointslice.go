package builtin

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

const (
	sliceManager = "endpointslice-controller.k8s.io"
	sliceSize    = 100
)

// endpointSlices lists the Pods of each Service that has a selector. One with none gets an empty slice.
type endpointSlices struct{ *Actor }

func newEndpointSlices(a *Actor) controller { return endpointSlices{a} }

func (c endpointSlices) observe(change *apiserver.Change) {
	c.observeBackends(change)
	if change.Resource == c.kinds.endpointSlice && !c.wrote(change) {
		c.enqueueOwners(change, c.kinds.service)
	}
}

func (c endpointSlices) sync(k key) error {
	service, ok := get[*corev1.Service](c.cache, k)
	if !ok || !selectsPods(service) || isTerminating(service) {
		return nil
	}
	existing := filter(list[*discoveryv1.EndpointSlice](c.cache, ownedBy(service.UID)), func(s *discoveryv1.EndpointSlice) bool {
		return s.Labels[discoveryv1.LabelManagedBy] == sliceManager && !isTerminating(s)
	})
	for _, wanted := range c.wanted(service) {
		var err error
		if len(existing) == 0 {
			_, err = create(c.Actor, c.kinds.endpointSlice, wanted)
		} else {
			err, existing = c.rewrite(existing[0], wanted), existing[1:]
		}
		if err != nil {
			return unlessNamespaceEnds(err)
		}
	}
	for _, surplus := range existing {
		if err := c.delete(c.kinds.endpointSlice, surplus, metav1.DeleteOptions{}); err != nil {
			return err
		}
	}
	return nil
}

func (c endpointSlices) rewrite(slice, wanted *discoveryv1.EndpointSlice) error {
	if maps.Equal(slice.Labels, wanted.Labels) && equality.Semantic.DeepEqual(slice.Ports, wanted.Ports) &&
		equality.Semantic.DeepEqual(slice.Endpoints, wanted.Endpoints) {
		return nil
	}
	_, err := update(c.Actor, c.kinds.endpointSlice, slice, func(s *discoveryv1.EndpointSlice) {
		s.Labels, s.Ports, s.Endpoints = wanted.Labels, wanted.Ports, wanted.Endpoints
	})
	return err
}

func (c endpointSlices) wanted(service *corev1.Service) []*discoveryv1.EndpointSlice {
	var wanted []*discoveryv1.EndpointSlice
	for _, group := range c.backends(service) {
		for pods := range slices.Chunk(group.pods, sliceSize) {
			wanted = append(wanted, c.newSlice(service, group.ports, pods))
		}
	}
	if len(wanted) == 0 {
		wanted = append(wanted, c.newSlice(service, nil, nil))
	}
	return wanted
}

func (c endpointSlices) newSlice(service *corev1.Service, ports []corev1.EndpointPort, pods []*corev1.Pod) *discoveryv1.EndpointSlice {
	slice := &discoveryv1.EndpointSlice{AddressType: discoveryv1.AddressTypeIPv4, ObjectMeta: metav1.ObjectMeta{
		Namespace:       service.Namespace,
		GenerateName:    service.Name + "-",
		Labels:          endpointLabels(service, discoveryv1.LabelManagedBy, sliceManager),
		OwnerReferences: []metav1.OwnerReference{owner{c.kinds.service, service}.reference()},
	}}
	slice.Labels[discoveryv1.LabelServiceName] = service.Name
	for _, port := range ports {
		slice.Ports = append(slice.Ports, discoveryv1.EndpointPort{Name: &port.Name, Port: &port.Port, Protocol: &port.Protocol, AppProtocol: port.AppProtocol})
	}
	for _, pod := range pods {
		slice.Endpoints = append(slice.Endpoints, c.endpoint(service, pod))
	}
	return slice
}

func (c endpointSlices) endpoint(service *corev1.Service, pod *corev1.Pod) discoveryv1.Endpoint {
	endpoint := discoveryv1.Endpoint{
		Addresses: []string{pod.Status.PodIP},
		Conditions: discoveryv1.EndpointConditions{
			Ready:       ptr.To(service.Spec.PublishNotReadyAddresses || isReady(pod) && !isTerminating(pod)),
			Serving:     ptr.To(isReady(pod)),
			Terminating: ptr.To(isTerminating(pod)),
		},
		Hostname:  unlessEmpty(hostnameIn(service, pod)),
		NodeName:  unlessEmpty(pod.Spec.NodeName),
		TargetRef: podReference(pod),
	}
	if node, ok := get[*corev1.Node](c.cache, key{resource: c.kinds.node, name: pod.Spec.NodeName}); ok {
		endpoint.Zone = unlessEmpty(node.Labels[corev1.LabelTopologyZone])
	}
	return endpoint
}

func unlessEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
