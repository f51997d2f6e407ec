package kinds

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var networkPolicy = define(definition[*networkingv1.NetworkPolicy]{
	version: networkingv1.SchemeGroupVersion, resource: "networkpolicies", shortNames: []string{"netpol"},
	defaults:      defaultNetworkPolicy,
	newGeneration: specChanged[*networkingv1.NetworkPolicy],
	validate:      validateNetworkPolicy,
	columns: nameAndAge(
		text("Pod-Selector", func(p *networkingv1.NetworkPolicy) string { return metav1.FormatLabelSelector(&p.Spec.PodSelector) }),
	),
})

func defaultNetworkPolicy(p *networkingv1.NetworkPolicy) {
	if len(p.Spec.PolicyTypes) == 0 {
		p.Spec.PolicyTypes = []networkingv1.PolicyType{networkingv1.PolicyTypeIngress}
		if len(p.Spec.Egress) > 0 {
			p.Spec.PolicyTypes = append(p.Spec.PolicyTypes, networkingv1.PolicyTypeEgress)
		}
	}
	for _, rule := range p.Spec.Ingress {
		defaultPolicyPorts(rule.Ports)
	}
	for _, rule := range p.Spec.Egress {
		defaultPolicyPorts(rule.Ports)
	}
}

func defaultPolicyPorts(ports []networkingv1.NetworkPolicyPort) {
	for i := range ports {
		fillPointer(&ports[i].Protocol, corev1.ProtocolTCP)
	}
}

func validateNetworkPolicy(p *networkingv1.NetworkPolicy, c *check) {
	c.selector(specPath.Child("podSelector"), &p.Spec.PodSelector)
	for i, rule := range p.Spec.Ingress {
		c.trafficRule(specPath.Child("ingress").Index(i), rule.Ports, "from", rule.From)
	}
	for i, rule := range p.Spec.Egress {
		c.trafficRule(specPath.Child("egress").Index(i), rule.Ports, "to", rule.To)
	}
	for i, policyType := range p.Spec.PolicyTypes {
		oneOf(c, specPath.Child("policyTypes").Index(i), policyType, networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress)
	}
}

func (c *check) trafficRule(path *field.Path, ports []networkingv1.NetworkPolicyPort, direction string, peers []networkingv1.NetworkPolicyPeer) {
	for i, port := range ports {
		at := path.Child("ports").Index(i)
		oneOf(c, at.Child("protocol"), *port.Protocol, protocols...)
		if port.Port != nil {
			c.portOrName(at.Child("port"), *port.Port)
		}
		if end := port.EndPort; end != nil && (port.Port == nil || port.Port.StrVal != "" || *end < port.Port.IntVal) {
			c.invalid(at.Child("endPort"), *end, "needs a numeric `port` that is no greater")
		}
	}
	for i := range peers {
		c.peer(path.Child(direction).Index(i), &peers[i])
	}
}

func (c *check) peer(path *field.Path, peer *networkingv1.NetworkPolicyPeer) {
	c.selector(path.Child("podSelector"), peer.PodSelector)
	c.selector(path.Child("namespaceSelector"), peer.NamespaceSelector)
	switch members := membersSet(peer); {
	case members == 0:
		c.required(path, "must specify a peer")
	case peer.IPBlock == nil:
	case members > 1:
		c.forbidden(path, "may not specify both ipBlock and another peer")
	default:
		c.cidr(path.Child("ipBlock", "cidr"), peer.IPBlock.CIDR)
	}
}
