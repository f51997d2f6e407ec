package builtin

import (
	"cmp"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

const (
	balancerCleanup = "service.kubernetes.io/load-balancer-cleanup"
	// balancerDelay is how long the cloud takes to make a load balancer, and to remove one.
	balancerDelay = 10 * time.Second
)

// loadBalancers gives each Service of the type LoadBalancer an address, and holds it while that is removed.
type loadBalancers struct {
	*Actor
	making, removing waits[key]
	addresses        numbers
}

func newLoadBalancers(a *Actor) controller {
	return loadBalancers{a, waits[key]{}, waits[key]{}, numbers{}}
}

// wantsBalancer is false for a Service with a class, which is another controller's.
func wantsBalancer(service *corev1.Service) bool {
	return service.Spec.Type == corev1.ServiceTypeLoadBalancer && service.Spec.LoadBalancerClass == nil && !isTerminating(service)
}

func (c loadBalancers) observe(change *apiserver.Change) {
	service, ok := change.New.(*corev1.Service)
	if !ok {
		return
	}
	if change.Type == watch.Deleted || !wantsBalancer(service) {
		delete(c.making, changedKey(change))
	}
	if change.Type == watch.Deleted || wantsBalancer(service) {
		delete(c.removing, changedKey(change))
	}
	if wantsBalancer(service) || hasFinalizer(service, balancerCleanup) {
		c.enqueueChanged(change)
	}
}

func (c loadBalancers) sync(k key) (err error) {
	switch service, ok := get[*corev1.Service](c.cache, k); {
	case !ok:
	case wantsBalancer(service):
		err = c.provide(k, service)
	case hasFinalizer(service, balancerCleanup) && c.elapsed(k, c.removing.since(k), balancerDelay):
		if service, err = c.setIngress(service, nil); err == nil {
			_, err = removeFinalizer(c.Actor, k.resource, service, balancerCleanup)
		}
	}
	return err
}

// provide leaves alone an address that someone else wrote, unless the Service asks for another.
func (c loadBalancers) provide(k key, service *corev1.Service) error {
	service, err := addFinalizer(c.Actor, k.resource, service, balancerCleanup)
	ingress, asked := service.Status.LoadBalancer.Ingress, service.Spec.LoadBalancerIP
	if err != nil || len(ingress) > 0 && (asked == "" || asked == ingress[0].IP) || !c.elapsed(k, c.making.since(k), balancerDelay) {
		return err
	}
	n := c.addresses.pick(k.String(), 256*250)
	_, err = c.setIngress(service, []corev1.LoadBalancerIngress{{IP: cmp.Or(asked, fmt.Sprintf("198.18.%d.%d", n/250, n%250+2))}})
	return err
}

func (c loadBalancers) setIngress(service *corev1.Service, ingress []corev1.LoadBalancerIngress) (*corev1.Service, error) {
	return updateStatus(c.Actor, c.kinds.service, service, func(s *corev1.Service) { s.Status.LoadBalancer.Ingress = ingress })
}
