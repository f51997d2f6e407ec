//nolint:staticcheck // Endpoints are deprecated, and still served
package kinds

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var endpoints = define(definition[*corev1.Endpoints]{
	version: corev1.SchemeGroupVersion, resource: "endpoints", shortNames: []string{"ep"}, createOnUpdate: true,
	defaults: func(e *corev1.Endpoints) {
		for _, subset := range e.Subsets {
			for i := range subset.Ports {
				fill(&subset.Ports[i].Protocol, corev1.ProtocolTCP)
			}
		}
	},
	validate: func(e *corev1.Endpoints, c *check) {
		for i, subset := range e.Subsets {
			c.subset(field.NewPath("subsets").Index(i), subset)
		}
	},
})

func (c *check) subset(path *field.Path, subset corev1.EndpointSubset) {
	if len(subset.Addresses)+len(subset.NotReadyAddresses) == 0 {
		c.required(path, "must specify `addresses` or `notReadyAddresses`")
	}
	for i, address := range subset.Addresses {
		c.endpointAddress(path.Child("addresses").Index(i), address)
	}
	for i, address := range subset.NotReadyAddresses {
		c.endpointAddress(path.Child("notReadyAddresses").Index(i), address)
	}
	for i, port := range subset.Ports {
		at := path.Child("ports").Index(i)
		c.port(at.Child("port"), port.Port)
		c.optionalText(at.Child("name"), port.Name, validation.IsDNS1123Label)
		c.textIfSet(at.Child("appProtocol"), port.AppProtocol, validation.IsQualifiedName)
		oneOf(c, at.Child("protocol"), port.Protocol, protocols...)
	}
}

func (c *check) endpointAddress(path *field.Path, address corev1.EndpointAddress) {
	c.address(path.Child("ip"), address.IP)
	c.optionalText(path.Child("hostname"), address.Hostname, validation.IsDNS1123Label)
	c.textIfSet(path.Child("nodeName"), address.NodeName, validation.IsDNS1123Subdomain)
}
