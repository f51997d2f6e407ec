package project

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/internal/input"
)

// backAPIServices makes the Pod an endpoint of its Services that an APIService names. With none, that
// APIService would never be available, so discovery would fail and no namespace could be deleted.
func (in *Installation) backAPIServices() {
	for _, service := range in.services() {
		named := slices.ContainsFunc(in.Objects, func(o input.Object) bool {
			name, _, _ := unstructured.NestedString(o.Object, "spec", "service", "name")
			namespace, _, _ := unstructured.NestedString(o.Object, "spec", "service", "namespace")
			return o.GetKind() == "APIService" && name == service.Name && namespace == service.Namespace
		})
		if named && len(service.Spec.Selector) > 0 {
			in.Objects = append(in.Objects, endpointOf(service))
		}
	}
}

func endpointOf(service corev1.Service) input.Object {
	var ports []any
	for _, port := range service.Spec.Ports {
		ports = append(ports, map[string]any{"name": port.Name, "port": int64(cmp.Or(port.TargetPort.IntVal, port.Port))})
	}
	slice := newObject("discovery.k8s.io/v1", "EndpointSlice", service.Namespace, service.Name+"-main")
	slice.SetLabels(map[string]string{discoveryv1.LabelServiceName: service.Name, discoveryv1.LabelManagedBy: "reconsim"})
	slice.Object["addressType"], slice.Object["ports"] = string(discoveryv1.AddressTypeIPv4), ports
	slice.Object["endpoints"] = []any{map[string]any{"addresses": []any{deployed.PodIP}}}
	return slice
}
