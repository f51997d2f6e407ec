package kinds

import (
	"cmp"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

var ingress = define(definition[*networkingv1.Ingress]{
	version: networkingv1.SchemeGroupVersion, resource: "ingresses", shortNames: []string{"ing"},
	newGeneration: specChanged[*networkingv1.Ingress],
	validate:      validateIngress,
	status:        &subresource[*networkingv1.Ingress]{},
	columns: nameAndAge(
		text("Class", func(i *networkingv1.Ingress) string { return ptr.Deref(i.Spec.IngressClassName, none) }),
		text("Hosts", ingressHosts),
		text("Address", func(i *networkingv1.Ingress) string {
			return joined(i.Status.LoadBalancer.Ingress, func(a networkingv1.IngressLoadBalancerIngress) string { return cmp.Or(a.IP, a.Hostname) })
		}),
		text("Ports", ingressPorts),
	),
})

var ingressClass = define(definition[*networkingv1.IngressClass]{
	version: networkingv1.SchemeGroupVersion, resource: "ingressclasses", clusterScoped: true,
	defaults: func(i *networkingv1.IngressClass) {
		if i.Spec.Parameters != nil {
			fillPointer(&i.Spec.Parameters.Scope, networkingv1.IngressClassParametersReferenceScopeCluster)
		}
	},
	newGeneration: specChanged[*networkingv1.IngressClass],
	validate: func(i *networkingv1.IngressClass, c *check) {
		c.add(validation.IsDomainPrefixedPath(specPath.Child("controller"), i.Spec.Controller)...)
	},
	validateUpdate: func(i, old *networkingv1.IngressClass, c *check) {
		immutable(c, specPath.Child("controller"), i.Spec.Controller, old.Spec.Controller)
	},
})

func validateIngress(ing *networkingv1.Ingress, c *check) {
	spec := &ing.Spec
	if spec.DefaultBackend != nil {
		c.ingressBackend(specPath.Child("defaultBackend"), spec.DefaultBackend)
	} else if len(spec.Rules) == 0 {
		c.invalid(specPath, spec.Rules, "either `defaultBackend` or `rules` must be specified")
	}
	c.optionalText(specPath.Child("ingressClassName"), ptr.Deref(spec.IngressClassName, ""), validation.IsDNS1123Subdomain)
	for i, tls := range spec.TLS {
		c.optionalText(specPath.Child("tls").Index(i).Child("secretName"), tls.SecretName, validation.IsDNS1123Subdomain)
		for j, host := range tls.Hosts {
			c.optionalText(specPath.Child("tls").Index(i).Child("hosts").Index(j), strings.TrimPrefix(host, "*."), validation.IsDNS1123Subdomain)
		}
	}
	for i, rule := range spec.Rules {
		at := specPath.Child("rules").Index(i)
		c.optionalText(at.Child("host"), strings.TrimPrefix(rule.Host, "*."), validation.IsDNS1123Subdomain)
		if rule.HTTP != nil {
			c.ingressPaths(at.Child("http", "paths"), rule.HTTP.Paths)
		}
	}
}

func (c *check) ingressPaths(path *field.Path, routes []networkingv1.HTTPIngressPath) {
	if len(routes) == 0 {
		c.required(path, "")
	}
	for i, route := range routes {
		at := path.Index(i)
		if route.PathType == nil {
			c.required(at.Child("pathType"), "pathType must be specified")
			continue
		}
		oneOf(c, at.Child("pathType"), *route.PathType, networkingv1.PathTypeExact, networkingv1.PathTypeImplementationSpecific, networkingv1.PathTypePrefix)
		mayBeEmpty := *route.PathType == networkingv1.PathTypeImplementationSpecific
		if !strings.HasPrefix(route.Path, "/") && (route.Path != "" || !mayBeEmpty) {
			c.invalid(at.Child("path"), route.Path, "must be an absolute path")
		}
		c.ingressBackend(at.Child("backend"), &route.Backend)
	}
}

func (c *check) ingressBackend(path *field.Path, backend *networkingv1.IngressBackend) {
	switch service := backend.Service; {
	case membersSet(backend) == 0:
		c.invalid(path, "", "resource or service backend is required")
	case membersSet(backend) > 1:
		c.invalid(path, "", "cannot set both resource and service backends")
	case service != nil:
		c.requiredText(path.Child("service", "name"), service.Name, validation.IsDNS1035Label)
		if ports := membersSet(&service.Port); ports == 0 {
			c.required(path, "port name or number is required")
		} else if ports > 1 {
			c.invalid(path, "", "cannot set both port name & port number")
		} else if service.Port.Name == "" {
			c.port(path.Child("service", "port", "number"), service.Port.Number)
		}
	}
}

func ingressHosts(ing *networkingv1.Ingress) string {
	var hosts []string
	for _, rule := range ing.Spec.Rules {
		hosts = append(hosts, rule.Host)
	}
	return cmp.Or(abridged(slices.DeleteFunc(hosts, func(host string) bool { return host == "" })), "*")
}

func ingressPorts(ing *networkingv1.Ingress) string {
	if len(ing.Spec.TLS) > 0 {
		return "80, 443"
	}
	return "80"
}
