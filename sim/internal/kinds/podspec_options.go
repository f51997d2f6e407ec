package kinds

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/component-helpers/node/util/sysctl"
	"k8s.io/utils/ptr"
)

// podOptions checks the fields that few Pods set.
func (c *check) podOptions(path *field.Path, spec *corev1.PodSpec) {
	for i, gate := range spec.ReadinessGates {
		c.invalid(path.Child("readinessGates").Index(i).Child("conditionType"), gate.ConditionType, validation.IsQualifiedName(string(gate.ConditionType))...)
	}
	for i, gate := range spec.SchedulingGates {
		c.invalid(path.Child("schedulingGates").Index(i), gate.Name, validation.IsQualifiedName(gate.Name)...)
	}
	if spec.OS != nil {
		oneOf(c, path.Child("os"), spec.OS.Name, corev1.Linux, corev1.Windows)
	}
	if spec.RuntimeClassName != nil {
		c.textIfSet(path.Child("runtimeClassName"), spec.RuntimeClassName, validation.IsDNS1123Subdomain)
	}
	if spec.DNSConfig != nil {
		c.dnsConfig(path.Child("dnsConfig"), spec.DNSConfig)
	}
	if whole := spec.Resources; whole != nil {
		if c.resources(path.Child("resources"), *whole); len(whole.Claims) > 0 {
			c.forbidden(path.Child("resources", "claims"), "claims may not be set for Resources at pod-level")
		}
	}
	for i, claim := range spec.ResourceClaims {
		at := path.Child("resourceClaims").Index(i)
		c.requiredText(at.Child("name"), claim.Name, validation.IsDNS1123Label)
		if (claim.ResourceClaimName == nil) == (claim.ResourceClaimTemplateName == nil) {
			c.invalid(at, claim, "must specify one of: `resourceClaimName`, `resourceClaimTemplateName`")
		}
	}
}

// hostNamespaces checks what a Pod may not have while it shares a namespace with its node.
func (c *check) hostNamespaces(path *field.Path, spec *corev1.PodSpec) {
	for i, setting := range spec.SecurityContext.Sysctls {
		at := path.Child("securityContext", "sysctls").Index(i).Child("name")
		switch namespace, _, _ := sysctl.GetNamespace(setting.Name); {
		case namespace == sysctl.NetNamespace && spec.HostNetwork:
			c.invalid(at, setting.Name, "may not be specified when 'hostNetwork' is true")
		case namespace == sysctl.IPCNamespace && spec.HostIPC:
			c.invalid(at, setting.Name, "may not be specified when 'hostIPC' is true")
		}
	}
	for i, container := range spec.Containers {
		for j, port := range container.Ports {
			if spec.HostNetwork && port.HostPort != 0 && port.HostPort != port.ContainerPort {
				c.invalid(path.Child("containers").Index(i).Child("ports").Index(j).Child("hostPort"), port.HostPort, "must match `containerPort` when `hostNetwork` is true")
			}
		}
	}
	if spec.HostPID && ptr.Deref(spec.ShareProcessNamespace, false) {
		c.invalid(path.Child("securityContext", "shareProcessNamespace"), true, "ShareProcessNamespace and HostPID cannot both be enabled")
	}
	for _, shared := range []struct {
		name string
		is   bool
	}{{"hostNetwork", spec.HostNetwork}, {"HostPID", spec.HostPID}, {"HostIPC", spec.HostIPC}} {
		if shared.is && !ptr.Deref(spec.HostUsers, true) {
			c.forbidden(path.Child(shared.name), "when `hostUsers` is false")
		}
	}
}

func (c *check) dnsConfig(path *field.Path, config *corev1.PodDNSConfig) {
	const mostServers = 3
	if len(config.Nameservers) > mostServers {
		c.invalid(path.Child("nameservers"), config.Nameservers, "must not have more than 3 nameservers")
	}
	for i, server := range config.Nameservers {
		c.address(path.Child("nameservers").Index(i), server)
	}
	for i, search := range config.Searches {
		c.optionalText(path.Child("searches").Index(i), strings.TrimSuffix(search, "."), validation.IsDNS1123SubdomainWithUnderscore)
	}
	for i, option := range config.Options {
		if option.Name == "" {
			c.required(path.Child("options").Index(i), "must not be empty")
		}
	}
}

// containerOptions checks the fields that few containers set.
func (c *check) containerOptions(path *field.Path, container *corev1.Container, spec *corev1.PodSpec) {
	for i, claim := range container.Resources.Claims {
		if !slices.ContainsFunc(spec.ResourceClaims, func(known corev1.PodResourceClaim) bool { return known.Name == claim.Name }) {
			c.add(field.NotFound(path.Child("resources", "claims").Index(i), claim.Name))
		}
	}
	for _, policy := range container.ResizePolicy {
		oneOf(c, path.Child("resizePolicy"), policy.ResourceName, computeResources...)
		oneOf(c, path.Child("resizePolicy"), policy.RestartPolicy, corev1.NotRequired, corev1.RestartContainer)
	}
	for i, device := range container.VolumeDevices {
		at := path.Child("volumeDevices").Index(i)
		c.requiredText(at.Child("devicePath"), device.DevicePath)
		j := slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == device.Name })
		if j < 0 {
			c.add(field.NotFound(at.Child("name"), device.Name))
		} else if v := spec.Volumes[j]; v.PersistentVolumeClaim == nil && v.Ephemeral == nil {
			c.invalid(at.Child("name"), device.Name, "can only use volume source type of PersistentVolumeClaim or Ephemeral for block mode")
		}
	}
}
