package kinds

import (
	"cmp"
	"maps"
	"net/netip"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var endpointSlice = define(definition[*discoveryv1.EndpointSlice]{
	version: discoveryv1.SchemeGroupVersion, resource: "endpointslices",
	defaults: func(s *discoveryv1.EndpointSlice) {
		for i := range s.Ports {
			fillPointer(&s.Ports[i].Name, "")
			fillPointer(&s.Ports[i].Protocol, corev1.ProtocolTCP)
		}
	},
	newGeneration: func(s, old *discoveryv1.EndpointSlice) bool {
		return !maps.Equal(s.Labels, old.Labels) || !same(s.Endpoints, old.Endpoints) || !same(s.Ports, old.Ports)
	},
	validate: validateEndpointSlice,
	validateUpdate: func(s, old *discoveryv1.EndpointSlice, c *check) {
		immutable(c, addressTypePath, s.AddressType, old.AddressType)
	},
	columns: nameAndAge(
		text("AddressType", func(s *discoveryv1.EndpointSlice) string { return string(s.AddressType) }),
		text("Ports", slicePorts),
		text("Endpoints", sliceAddresses),
	),
})

var addressTypePath = field.NewPath("addressType")

func validateEndpointSlice(s *discoveryv1.EndpointSlice, c *check) {
	if c.requiredText(addressTypePath, string(s.AddressType)); s.AddressType != "" {
		oneOf(c, addressTypePath, s.AddressType, discoveryv1.AddressTypeFQDN, discoveryv1.AddressTypeIPv4, discoveryv1.AddressTypeIPv6)
	}
	for i, endpoint := range s.Endpoints {
		at := field.NewPath("endpoints").Index(i)
		c.endpointAddresses(at.Child("addresses"), s.AddressType, endpoint.Addresses)
		c.textIfSet(at.Child("hostname"), endpoint.Hostname, validation.IsDNS1123Label)
		c.textIfSet(at.Child("nodeName"), endpoint.NodeName, validation.IsDNS1123Subdomain)
	}
	names := nameSet{}
	for i, port := range s.Ports {
		at := field.NewPath("ports").Index(i)
		c.optionalText(at.Child("name"), *port.Name, validation.IsDNS1123Label)
		names.claim(c, at.Child("name"), *port.Name)
		c.textIfSet(at.Child("appProtocol"), port.AppProtocol, validation.IsQualifiedName)
		oneOf(c, at.Child("protocol"), *port.Protocol, protocols...)
	}
}

func (c *check) endpointAddresses(path *field.Path, addressType discoveryv1.AddressType, addresses []string) {
	if len(addresses) == 0 {
		c.required(path, "must contain at least 1 address")
	}
	for i, address := range addresses {
		if ip, _ := netip.ParseAddr(address); addressType == discoveryv1.AddressTypeIPv4 && !ip.Is4() {
			c.invalid(path.Index(i), address, "must be a valid IPv4 address")
		}
	}
}

func slicePorts(s *discoveryv1.EndpointSlice) string {
	var texts []string
	for _, port := range s.Ports {
		if port.Port != nil {
			texts = append(texts, strconv.Itoa(int(*port.Port)))
		} else {
			texts = append(texts, *port.Name)
		}
	}
	return cmp.Or(abridged(texts), unset)
}

func sliceAddresses(s *discoveryv1.EndpointSlice) string {
	var addresses []string
	for _, endpoint := range s.Endpoints {
		addresses = append(addresses, endpoint.Addresses...)
	}
	return cmp.Or(abridged(addresses), unset)
}
