package kinds

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var (
	portsPath       = specPath.Child("ports")
	clusterIPsPath  = specPath.Child("clusterIPs")
	familiesPath    = specPath.Child("ipFamilies")
	familyPolicy    = specPath.Child("ipFamilyPolicy")
	healthCheckPath = specPath.Child("healthCheckNodePort")
)

func validateService(s *corev1.Service, c *check) {
	if len(s.Spec.Ports) == 0 && usesClusterIP(s) && !isHeadless(s) {
		c.required(portsPath, "")
	}
	if usesNodePorts(s) && isHeadless(s) {
		c.invalid(clusterIPsPath.Index(0), s.Spec.ClusterIP, fmt.Sprintf("may not be set to 'None' for %s services", s.Spec.Type))
	}
	if !usesClusterIP(s) {
		c.externalName(&s.Spec)
	}
	c.servicePorts(&s.Spec)
	c.labels(selectorPath, s.Spec.Selector)
	oneOf(c, specPath.Child("sessionAffinity"), s.Spec.SessionAffinity, corev1.ServiceAffinityClientIP, corev1.ServiceAffinityNone)
	oneOf(c, specPath.Child("type"), s.Spec.Type,
		corev1.ServiceTypeClusterIP, corev1.ServiceTypeExternalName, corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeNodePort)
	nilOrOneOf(c, familyPolicy, s.Spec.IPFamilyPolicy,
		corev1.IPFamilyPolicyPreferDualStack, corev1.IPFamilyPolicyRequireDualStack, corev1.IPFamilyPolicySingleStack)
	nilOrOneOf(c, specPath.Child("internalTrafficPolicy"), s.Spec.InternalTrafficPolicy,
		corev1.ServiceInternalTrafficPolicyCluster, corev1.ServiceInternalTrafficPolicyLocal)
	nilOrOneOf(c, specPath.Child("trafficDistribution"), s.Spec.TrafficDistribution, "PreferClose", "PreferSameZone", "PreferSameNode")
	c.externalTraffic(s)
	if !isLoadBalancer(s) {
		c.noLoadBalancerFields(&s.Spec)
	}
}

func (c *check) externalName(spec *corev1.ServiceSpec) {
	forbid := func(path *field.Path, set bool) {
		if set {
			c.forbidden(path, "may not be set for ExternalName services")
		}
	}
	forbid(clusterIPsPath, len(spec.ClusterIPs) > 0)
	forbid(familiesPath, len(spec.IPFamilies) > 0)
	forbid(familyPolicy, spec.IPFamilyPolicy != nil)
	c.requiredText(specPath.Child("externalName"), strings.TrimSuffix(spec.ExternalName, "."), validation.IsDNS1123Subdomain)
}

func (c *check) servicePorts(spec *corev1.ServiceSpec) {
	names, numbers, nodePorts := nameSet{}, nameSet{}, nameSet{}
	for i, port := range spec.Ports {
		at := portsPath.Index(i)
		if port.Name != "" || len(spec.Ports) > 1 {
			c.requiredText(at.Child("name"), port.Name, validation.IsDNS1123Label)
		}
		if port.Name != "" {
			names.claim(c, at.Child("name"), port.Name)
		}
		c.port(at.Child("port"), port.Port)
		oneOf(c, at.Child("protocol"), port.Protocol, protocols...)
		c.textIfSet(at.Child("appProtocol"), port.AppProtocol, validation.IsQualifiedName)
		c.portOrName(at.Child("targetPort"), port.TargetPort)
		numbers.claim(c, at, fmt.Sprintf("%d/%s", port.Port, port.Protocol))
		if port.NodePort != 0 {
			nodePorts.claim(c, at.Child("nodePort"), fmt.Sprintf("%d/%s", port.NodePort, port.Protocol))
		}
		if port.NodePort != 0 && spec.Type == corev1.ServiceTypeClusterIP {
			c.forbidden(at.Child("nodePort"), "may not be used when `type` is 'ClusterIP'")
		}
	}
}

func (c *check) externalTraffic(s *corev1.Service) {
	for i, ip := range s.Spec.ExternalIPs {
		c.address(specPath.Child("externalIPs").Index(i), ip)
	}
	policy, path := s.Spec.ExternalTrafficPolicy, specPath.Child("externalTrafficPolicy")
	if isExternal(s) {
		oneOf(c, path, policy, corev1.ServiceExternalTrafficPolicyCluster, corev1.ServiceExternalTrafficPolicyLocal)
	} else if policy != "" {
		c.invalid(path, policy, "may only be set for externally-accessible services")
	}
	if port := s.Spec.HealthCheckNodePort; port != 0 && !usesHealthCheck(s) {
		c.invalid(healthCheckPath, port, "may only be set when `type` is 'LoadBalancer' and `externalTrafficPolicy` is 'Local'")
	}
}

func (c *check) noLoadBalancerFields(spec *corev1.ServiceSpec) {
	forbid := func(name string, set bool) {
		if set {
			c.forbidden(specPath.Child(name), "may only be used when `type` is 'LoadBalancer'")
		}
	}
	forbid("LoadBalancerSourceRanges", len(spec.LoadBalancerSourceRanges) > 0)
	forbid("allocateLoadBalancerNodePorts", spec.AllocateLoadBalancerNodePorts != nil)
	forbid("loadBalancerClass", spec.LoadBalancerClass != nil)
}

func validateServiceUpdate(s, old *corev1.Service, c *check) {
	if usesClusterIP(s) && usesClusterIP(old) && s.Spec.ClusterIP != old.Spec.ClusterIP {
		c.invalid(clusterIPsPath.Index(0), s.Spec.ClusterIPs, "may not change once set")
	}
	if isLoadBalancer(s) && isLoadBalancer(old) && !same(s.Spec.LoadBalancerClass, old.Spec.LoadBalancerClass) {
		c.invalid(specPath.Child("loadBalancerClass"), s.Spec.LoadBalancerClass, "may not change once set")
	}
	if usesHealthCheck(s) && usesHealthCheck(old) && s.Spec.HealthCheckNodePort != old.Spec.HealthCheckNodePort {
		c.forbidden(healthCheckPath, "field is immutable")
	}
}
