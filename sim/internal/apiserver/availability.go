package apiserver

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	aggregationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/kube-aggregator/pkg/apis/apiregistration/v1/helper"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// CheckAPIServices brings the APIServices' Available conditions up to date, which may call their
// handlers. The server does so itself after a change to their objects, but cannot see a handler come or go.
func (s *Server) CheckAPIServices() {
	for _, d := range s.delegates() {
		s.checkDelegate(d)
	}
}

// HandlersChanged says whether a handler of Config.Webhook has come or gone since its APIService was checked.
func (s *Server) HandlersChanged() bool {
	return slices.ContainsFunc(s.delegates(), func(d delegate) bool {
		had, checked := s.hadHandler.Load(d.UID)
		return checked && had != s.hasHandler(d)
	})
}

func (s *Server) hasHandler(d delegate) bool {
	return s.config.Webhook != nil && s.config.Webhook(d.path()) != nil
}

// checkDelegatesOf checks those that an APIService, a Service or an EndpointSlice bears on.
func (s *Server) checkDelegatesOf(changed kinds.Object) {
	for _, d := range s.delegates() {
		ref := d.Spec.Service
		backs := changed.GetNamespace() == ref.Namespace && (changed.GetName() == ref.Name || changed.GetLabels()[discoveryv1.LabelServiceName] == ref.Name)
		if backs || changed.GetUID() == d.UID {
			s.checkDelegate(d)
		}
	}
}

func (s *Server) checkDelegate(d delegate) {
	s.hadHandler.Store(d.UID, s.hasHandler(d))
	condition := aggregationv1.APIServiceCondition{
		Type: aggregationv1.Available, Status: aggregationv1.ConditionTrue, Reason: "Passed", Message: "all checks passed", LastTransitionTime: timestamp(),
	}
	if reason, message := s.unavailability(d); reason != "" {
		condition.Status, condition.Reason, condition.Message = aggregationv1.ConditionFalse, reason, message
	}
	// A message may name a port that differs from one attempt to the next, so only a new reason is written.
	if old := helper.GetAPIServiceConditionByType(d.APIService, aggregationv1.Available); old != nil && old.Status == condition.Status && old.Reason == condition.Reason {
		return
	}
	next := d.DeepCopy()
	helper.SetAPIServiceCondition(next, condition)
	_, _ = s.Update(self, s.catalog.Load().families[apiServices].resource, "status", next) // a write that overtook it checks again
}

// unavailability is empty for a delegate whose handler answers. One that has never had a handler stands
// for a server in a container, and is as available as its Pods are ready.
func (s *Server) unavailability(d delegate) (reason, message string) {
	_, err := s.probe(d)
	if err == nil {
		s.answered.Store(d.UID, true)
		return "", ""
	}
	if _, served := s.answered.Load(d.UID); served || s.externalName(d) != "" {
		return "FailedDiscoveryCheck", fmt.Sprintf("failing or missing response from %s: %v", d.path(), err)
	}
	ref := d.Spec.Service
	named := fmt.Sprintf("service/%s in %q", ref.Name, ref.Namespace)
	service, ok := s.object(services, ref.Namespace, ref.Name)
	if !ok {
		return "ServiceNotFound", named + " is not present"
	}
	ports := service.(*corev1.Service).Spec.Ports
	i := slices.IndexFunc(ports, func(p corev1.ServicePort) bool { return p.Port == *ref.Port })
	if i < 0 {
		return "ServicePortError", fmt.Sprintf("%s is not listening on port %d", named, *ref.Port)
	}
	backends := slices.DeleteFunc(typed[*discoveryv1.EndpointSlice](s.objects(endpointSlices, ref.Namespace)), func(slice *discoveryv1.EndpointSlice) bool {
		return slice.Labels[discoveryv1.LabelServiceName] != ref.Name
	})
	if len(backends) == 0 {
		return "EndpointsNotFound", "cannot find endpointslices for " + named
	}
	if !slices.ContainsFunc(backends, func(slice *discoveryv1.EndpointSlice) bool { return readyAt(slice, ports[i].Name) }) {
		return "MissingEndpoints", fmt.Sprintf("endpointslices for %s have no addresses with port name %q", named, ports[i].Name)
	}
	return "", ""
}

func readyAt(slice *discoveryv1.EndpointSlice, port string) bool {
	return slices.ContainsFunc(slice.Ports, func(p discoveryv1.EndpointPort) bool { return *p.Name == port }) &&
		slices.ContainsFunc(slice.Endpoints, func(e discoveryv1.Endpoint) bool { return ptr.Deref(e.Conditions.Ready, true) })
}
