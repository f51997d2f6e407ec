package builtin

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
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
	shares, spare := divide(c.backends(service), existing)
	for _, share := range shares {
		if share.slice == nil && len(spare) > 0 {
			share.slice, spare = spare[0], spare[1:]
		}
		if err := c.write(share.slice, c.newSlice(service, share.ports, share.pods)); err != nil {
			return unlessNamespaceEnds(err)
		}
	}
	for _, slice := range spare {
		if err := c.delete(c.kinds.endpointSlice, slice, metav1.DeleteOptions{}); err != nil {
			return err
		}
	}
	return nil
}

// A share is the Pods of one slice. The slice is nil if they have none yet.
type share struct {
	backendGroup
	slice *discoveryv1.EndpointSlice
}

// divide leaves each Pod in the slice that it is in, so that a change to one rewrites one slice.
// It returns at least one share, and the slices that none has.
func divide(groups []backendGroup, existing []*discoveryv1.EndpointSlice) (shares []*share, spare []*discoveryv1.EndpointSlice) {
	homes := map[types.UID]*discoveryv1.EndpointSlice{}
	for _, slice := range existing {
		for _, endpoint := range slice.Endpoints {
			if endpoint.TargetRef != nil {
				homes[endpoint.TargetRef.UID] = slice
			}
		}
	}
	taken := map[*discoveryv1.EndpointSlice]*share{}
	for _, group := range groups {
		shares = append(shares, divideGroup(group, homes, taken)...)
	}
	if len(shares) == 0 {
		shares = append(shares, &share{})
	}
	return shares, filter(existing, func(slice *discoveryv1.EndpointSlice) bool { return taken[slice] == nil })
}

func divideGroup(group backendGroup, homes map[types.UID]*discoveryv1.EndpointSlice, taken map[*discoveryv1.EndpointSlice]*share) (shares []*share) {
	var newcomers []*corev1.Pod
	for _, pod := range group.pods {
		home := homes[pod.UID]
		if home != nil && taken[home] == nil {
			taken[home] = &share{backendGroup{ports: group.ports}, home}
			shares = append(shares, taken[home])
		}
		if s := taken[home]; s != nil && slices.Equal(s.ports, group.ports) {
			s.pods = append(s.pods, pod)
		} else {
			newcomers = append(newcomers, pod)
		}
	}
	for i := 0; len(newcomers) > 0; i++ {
		if i == len(shares) {
			shares = append(shares, &share{backendGroup: backendGroup{ports: group.ports}})
		}
		n := min(len(newcomers), max(0, sliceSize-len(shares[i].pods)))
		shares[i].pods, newcomers = append(shares[i].pods, newcomers[:n]...), newcomers[n:]
		slices.SortFunc(shares[i].pods, func(a, b *corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	}
	return shares
}

func (c endpointSlices) write(slice, wanted *discoveryv1.EndpointSlice) error {
	if slice == nil {
		_, err := create(c.Actor, c.kinds.endpointSlice, wanted)
		return err
	}
	if maps.Equal(slice.Labels, wanted.Labels) && equality.Semantic.DeepEqual(slice.Ports, wanted.Ports) &&
		equality.Semantic.DeepEqual(slice.Endpoints, wanted.Endpoints) {
		return nil
	}
	_, err := update(c.Actor, c.kinds.endpointSlice, slice, func(s *discoveryv1.EndpointSlice) {
		s.Labels, s.Ports, s.Endpoints = wanted.Labels, wanted.Ports, wanted.Endpoints
	})
	return err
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
			Ready:       ptr.To(service.Spec.PublishNotReadyAddresses || kinds.IsPodReady(pod) && !isTerminating(pod)),
			Serving:     ptr.To(kinds.IsPodReady(pod)),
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
