//nolint:staticcheck // Endpoints are deprecated, but clusters still keep them and operators still read them.
package builtin

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// maxAddresses is where the real controller truncates an Endpoints object.
const maxAddresses = 1000

// endpoints keeps the Endpoints object of each Service that has a selector.
type endpoints struct {
	*Actor
	removed map[key]bool // the deleted Services whose Endpoints are yet to follow
}

func newEndpoints(a *Actor) controller { return endpoints{a, map[key]bool{}} }

func (c endpoints) observe(change *apiserver.Change) {
	c.observeBackends(change)
	switch {
	case change.Type != watch.Deleted:
	case change.Resource == c.kinds.service:
		c.removed[changedKey(change)] = true
	case change.Resource == c.kinds.endpoints && !c.wrote(change):
		c.enqueue(key{c.kinds.service, change.New.GetNamespace(), change.New.GetName()})
	}
}

func (c endpoints) sync(k key) (err error) {
	existing, exists := get[*corev1.Endpoints](c.cache, key{c.kinds.endpoints, k.namespace, k.name})
	service, ok := get[*corev1.Service](c.cache, k)
	switch {
	case !ok && exists && c.removed[k]:
		err = c.delete(c.kinds.endpoints, existing, metav1.DeleteOptions{})
	case ok && selectsPods(service):
		err = c.write(service, existing)
	}
	if err == nil {
		delete(c.removed, k)
	}
	return unlessNamespaceEnds(err)
}

func (c endpoints) write(service *corev1.Service, existing *corev1.Endpoints) (err error) {
	labels, subsets := endpointLabels(service, "endpoints.kubernetes.io/managed-by", "endpoint-controller"), c.subsets(service)
	switch {
	case existing == nil:
		_, err = create(c.Actor, c.kinds.endpoints, &corev1.Endpoints{
			ObjectMeta: metav1.ObjectMeta{Namespace: service.Namespace, Name: service.Name, Labels: labels}, Subsets: subsets,
		})
	case !maps.Equal(existing.Labels, labels) || !equality.Semantic.DeepEqual(existing.Subsets, subsets):
		_, err = update(c.Actor, c.kinds.endpoints, existing, func(e *corev1.Endpoints) { e.Labels, e.Subsets = labels, subsets })
	}
	return err
}

func (c endpoints) subsets(service *corev1.Service) []corev1.EndpointSubset {
	var subsets []corev1.EndpointSubset
	room := maxAddresses
	for _, group := range c.backends(service) {
		subset := corev1.EndpointSubset{Ports: slices.Clone(group.ports)}
		pods := group.pods[:min(room, len(group.pods))]
		room -= len(pods)
		for _, pod := range pods {
			address := corev1.EndpointAddress{
				IP: pod.Status.PodIP, Hostname: hostnameIn(service, pod), NodeName: unlessEmpty(pod.Spec.NodeName), TargetRef: podReference(pod),
			}
			switch {
			case service.Spec.PublishNotReadyAddresses || kinds.IsPodReady(pod) && !isTerminating(pod):
				subset.Addresses = append(subset.Addresses, address)
			case !isTerminating(pod):
				subset.NotReadyAddresses = append(subset.NotReadyAddresses, address)
			}
		}
		if len(subset.Addresses)+len(subset.NotReadyAddresses) > 0 && (len(subset.Ports) > 0 || len(service.Spec.Ports) == 0) {
			subsets = append(subsets, subset)
		}
	}
	return subsets
}
