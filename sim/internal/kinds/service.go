package kinds

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

var service = define(definition[*corev1.Service]{
	version: corev1.SchemeGroupVersion, resource: "services", shortNames: []string{"svc"}, categories: inAll,
	validName:      apivalidation.NameIsDNS1035Label,
	createOnUpdate: true,
	defaults:       defaultService,
	prepareUpdate:  dropFieldsOfOldType,
	validate:       validateService,
	validateUpdate: validateServiceUpdate,
	status: &subresource[*corev1.Service]{validate: func(s, _ *corev1.Service, c *check) {
		if !isLoadBalancer(s) && len(s.Status.LoadBalancer.Ingress) > 0 {
			c.forbidden(statusPath.Child("loadBalancer", "ingress"), "may only be used when `spec.type` is 'LoadBalancer'")
		}
	}},
	deletion: Deletion{ReturnsObject: true},
	fields: func(s *corev1.Service) fields.Set {
		return fields.Set{"spec.clusterIP": s.Spec.ClusterIP, "spec.type": string(s.Spec.Type)}
	},
	columns: nameAndAge(
		text("Type", func(s *corev1.Service) string { return string(s.Spec.Type) }),
		text("Cluster-IP", func(s *corev1.Service) string { return cmp.Or(s.Spec.ClusterIP, none) }),
		text("External-IP", externalAddresses),
		text("Port(s)", func(s *corev1.Service) string { return cmp.Or(joined(s.Spec.Ports, servicePortText), none) }),
		wide(text("Selector", func(s *corev1.Service) string { return labels.FormatLabels(s.Spec.Selector) })),
	),
})

func isLoadBalancer(s *corev1.Service) bool { return s.Spec.Type == corev1.ServiceTypeLoadBalancer }

func isHeadless(s *corev1.Service) bool { return s.Spec.ClusterIP == corev1.ClusterIPNone }

func usesClusterIP(s *corev1.Service) bool { return s.Spec.Type != corev1.ServiceTypeExternalName }

func usesNodePorts(s *corev1.Service) bool {
	return s.Spec.Type == corev1.ServiceTypeNodePort || isLoadBalancer(s)
}

func usesHealthCheck(s *corev1.Service) bool {
	return isLoadBalancer(s) && s.Spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
}

func isExternal(s *corev1.Service) bool {
	return usesNodePorts(s) || s.Spec.Type == corev1.ServiceTypeClusterIP && len(s.Spec.ExternalIPs) > 0
}

func defaultService(s *corev1.Service) {
	spec := &s.Spec
	fill(&spec.Type, corev1.ServiceTypeClusterIP)
	defaultSessionAffinity(spec)
	for i := range spec.Ports {
		defaultServicePort(&spec.Ports[i])
	}
	if isExternal(s) {
		fill(&spec.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
	}
	if usesClusterIP(s) {
		fillPointer(&spec.InternalTrafficPolicy, corev1.ServiceInternalTrafficPolicyCluster)
	}
	if isLoadBalancer(s) {
		defaultLoadBalancer(s)
	}
}

func defaultSessionAffinity(spec *corev1.ServiceSpec) {
	fill(&spec.SessionAffinity, corev1.ServiceAffinityNone)
	if spec.SessionAffinity == corev1.ServiceAffinityClientIP {
		fillPointer(&spec.SessionAffinityConfig, corev1.SessionAffinityConfig{})
		fillPointer(&spec.SessionAffinityConfig.ClientIP, corev1.ClientIPConfig{})
		fillPointer(&spec.SessionAffinityConfig.ClientIP.TimeoutSeconds, corev1.DefaultClientIPServiceAffinitySeconds)
	} else if spec.SessionAffinityConfig != nil {
		spec.SessionAffinityConfig = nil
	}
}

func defaultServicePort(port *corev1.ServicePort) {
	fill(&port.Protocol, corev1.ProtocolTCP)
	if port.TargetPort.IntVal == 0 && port.TargetPort.StrVal == "" {
		port.TargetPort = intstr.FromInt32(port.Port)
	}
}

func defaultLoadBalancer(s *corev1.Service) {
	fillPointer(&s.Spec.AllocateLoadBalancerNodePorts, true)
	for i := range s.Status.LoadBalancer.Ingress {
		if ingress := &s.Status.LoadBalancer.Ingress[i]; ingress.IP != "" {
			fillPointer(&ingress.IPMode, corev1.LoadBalancerIPModeVIP)
		}
	}
}

// dropFieldsOfOldType clears what the old type needed and the new one forbids, unless the update changes it too.
func dropFieldsOfOldType(s, old *corev1.Service) {
	spec, was := &s.Spec, &old.Spec
	ended := func(uses func(*corev1.Service) bool) bool { return uses(old) && !uses(s) }
	if ended(usesClusterIP) {
		dropUnchanged(&spec.ClusterIP, was.ClusterIP)
		dropUnchanged(&spec.ClusterIPs, was.ClusterIPs)
		dropUnchanged(&spec.IPFamilies, was.IPFamilies)
		dropUnchanged(&spec.IPFamilyPolicy, was.IPFamilyPolicy)
		dropUnchanged(&spec.InternalTrafficPolicy, was.InternalTrafficPolicy)
	}
	if ended(usesNodePorts) {
		dropNodePorts(spec, was)
	}
	if ended(usesHealthCheck) {
		dropUnchanged(&spec.HealthCheckNodePort, was.HealthCheckNodePort)
	}
	if ended(isExternal) {
		dropUnchanged(&spec.ExternalTrafficPolicy, was.ExternalTrafficPolicy)
	}
	if ended(isLoadBalancer) {
		dropUnchanged(&spec.AllocateLoadBalancerNodePorts, was.AllocateLoadBalancerNodePorts)
		dropUnchanged(&spec.LoadBalancerClass, was.LoadBalancerClass)
		s.Status.LoadBalancer = corev1.LoadBalancerStatus{}
	}
}

func dropUnchanged[T any](field *T, old T) {
	if same(*field, old) {
		var zero T
		*field = zero
	}
}

func dropNodePorts(spec, was *corev1.ServiceSpec) {
	if slices.ContainsFunc(spec.Ports, func(p corev1.ServicePort) bool { return p.NodePort != 0 && !hasNodePort(was, p.NodePort) }) {
		return
	}
	for i := range spec.Ports {
		spec.Ports[i].NodePort = 0
	}
}

func hasNodePort(spec *corev1.ServiceSpec, port int32) bool {
	return slices.ContainsFunc(spec.Ports, func(p corev1.ServicePort) bool { return p.NodePort == port })
}

func externalAddresses(s *corev1.Service) string {
	if !usesClusterIP(s) {
		return s.Spec.ExternalName
	}
	var addresses []string
	for _, ingress := range s.Status.LoadBalancer.Ingress {
		addresses = append(addresses, cmp.Or(ingress.IP, ingress.Hostname))
	}
	if addresses = append(addresses, s.Spec.ExternalIPs...); len(addresses) == 0 && isLoadBalancer(s) {
		return "<pending>"
	}
	return cmp.Or(strings.Join(addresses, ","), none)
}

func servicePortText(port corev1.ServicePort) string {
	if port.NodePort != 0 {
		return fmt.Sprintf("%d:%d/%s", port.Port, port.NodePort, port.Protocol)
	}
	return fmt.Sprintf("%d/%s", port.Port, port.Protocol)
}
