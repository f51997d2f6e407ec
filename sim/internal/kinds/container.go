package kinds

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

var protocols = []corev1.Protocol{corev1.ProtocolSCTP, corev1.ProtocolTCP, corev1.ProtocolUDP}

// containers checks the three lists of a Pod spec, which share one space of names.
func (c *check) containers(path *field.Path, spec *corev1.PodSpec, volumes nameSet) {
	if len(spec.Containers) == 0 {
		c.required(path.Child("containers"), "")
	}
	names := nameSet{}
	for i := range spec.Containers {
		at := path.Child("containers").Index(i)
		c.container(at, &spec.Containers[i], names, volumes)
		c.containerOptions(at, &spec.Containers[i], spec)
	}
	for i := range spec.InitContainers {
		at := path.Child("initContainers").Index(i)
		c.container(at, &spec.InitContainers[i], names, volumes)
		c.containerOptions(at, &spec.InitContainers[i], spec)
		c.initContainer(at, &spec.InitContainers[i])
	}
	for i := range spec.EphemeralContainers {
		common := &spec.EphemeralContainers[i].EphemeralContainerCommon
		c.container(path.Child("ephemeralContainers").Index(i), (*corev1.Container)(common), names, volumes)
	}
}

func (c *check) container(path *field.Path, container *corev1.Container, names, volumes nameSet) {
	c.requiredText(path.Child("name"), container.Name, validation.IsDNS1123Label)
	c.requiredText(path.Child("image"), container.Image)
	oneOf(c, path.Child("terminationMessagePolicy"), container.TerminationMessagePolicy,
		corev1.TerminationMessageReadFile, corev1.TerminationMessageFallbackToLogsOnError)
	c.containerPorts(path.Child("ports"), container.Ports)
	c.environment(path, container)
	c.mounts(path.Child("volumeMounts"), container.VolumeMounts, volumes)
	oneOf(c, path.Child("imagePullPolicy"), container.ImagePullPolicy, corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever)
	c.resources(path.Child("resources"), container.Resources)
	c.securityContext(path.Child("securityContext"), container.SecurityContext)
	names.claim(c, path.Child("name"), container.Name)
	c.probe(path.Child("livenessProbe"), container.LivenessProbe, true)
	c.probe(path.Child("readinessProbe"), container.ReadinessProbe, false)
	c.probe(path.Child("startupProbe"), container.StartupProbe, true)
	if lifecycle := container.Lifecycle; lifecycle != nil {
		c.hook(path.Child("lifecycle", "postStart"), lifecycle.PostStart)
		c.hook(path.Child("lifecycle", "preStop"), lifecycle.PreStop)
	}
}

func (c *check) hook(path *field.Path, hook *corev1.LifecycleHandler) {
	switch {
	case hook == nil:
	case hook.Sleep != nil:
		nonNegative(c, path.Child("sleep"), &hook.Sleep.Seconds)
	default:
		c.probeHandler(path, &corev1.ProbeHandler{Exec: hook.Exec, HTTPGet: hook.HTTPGet, TCPSocket: hook.TCPSocket})
	}
}

func isSidecar(container *corev1.Container) bool {
	return ptr.Deref(container.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
}

func (c *check) initContainer(path *field.Path, container *corev1.Container) {
	forbid := func(name string, set bool) {
		if set && !isSidecar(container) {
			c.forbidden(path.Child(name), "may not be set for init containers without restartPolicy=Always")
		}
	}
	forbid("lifecycle", container.Lifecycle != nil)
	forbid("livenessProbe", container.LivenessProbe != nil)
	forbid("readinessProbe", container.ReadinessProbe != nil)
	forbid("startupProbe", container.StartupProbe != nil)
}

func (c *check) containerPorts(path *field.Path, ports []corev1.ContainerPort) {
	names := nameSet{}
	for i, port := range ports {
		at := path.Index(i)
		if port.Name != "" {
			c.optionalText(at.Child("name"), port.Name, validation.IsValidPortName)
			names.claim(c, at.Child("name"), port.Name)
		}
		if port.ContainerPort == 0 {
			c.required(at.Child("containerPort"), "")
		} else {
			c.port(at.Child("containerPort"), port.ContainerPort)
		}
		if port.HostPort != 0 {
			c.port(at.Child("hostPort"), port.HostPort)
		}
		oneOf(c, at.Child("protocol"), port.Protocol, protocols...)
	}
}

func (c *check) environment(path *field.Path, container *corev1.Container) {
	for i, env := range container.Env {
		at := path.Child("env").Index(i)
		c.requiredText(at.Child("name"), env.Name, validation.IsRelaxedEnvVarName)
		if env.ValueFrom != nil {
			c.envSource(at.Child("valueFrom"), env)
		}
	}
	for i, from := range container.EnvFrom {
		at := path.Child("envFrom").Index(i)
		if from.ConfigMapRef != nil {
			c.requiredText(at.Child("configMapRef", "name"), from.ConfigMapRef.Name, validation.IsDNS1123Subdomain)
		}
		if from.SecretRef != nil {
			c.requiredText(at.Child("secretRef", "name"), from.SecretRef.Name, validation.IsDNS1123Subdomain)
		}
		if from.ConfigMapRef == nil && from.SecretRef == nil {
			c.invalid(path.Child("envFrom"), "", "must specify one of: `configMapRef` or `secretRef`")
		}
	}
}

func (c *check) envSource(path *field.Path, env corev1.EnvVar) {
	source := env.ValueFrom
	if ref := source.FieldRef; ref != nil {
		c.requiredText(path.Child("fieldRef", "fieldPath"), ref.FieldPath, downwardField)
	}
	if ref := source.ResourceFieldRef; ref != nil {
		c.downwardResource(path, ref)
	}
	if ref := source.ConfigMapKeyRef; ref != nil {
		c.keyRef(path.Child("configMapKeyRef"), ref.Name, ref.Key)
	}
	if ref := source.SecretKeyRef; ref != nil {
		c.keyRef(path.Child("secretKeyRef"), ref.Name, ref.Key)
	}
	switch sources := membersSet(source); {
	case sources == 0:
		c.invalid(path, "", "must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`")
	case env.Value != "":
		c.invalid(path, "", "may not be specified when `value` is not empty")
	case sources > 1:
		c.invalid(path, "", "may not have more than one field specified at a time")
	}
}

func (c *check) keyRef(path *field.Path, name, key string) {
	c.invalid(path.Child("name"), name, validation.IsDNS1123Subdomain(name)...)
	c.requiredText(path.Child("key"), key, validation.IsConfigMapKey)
}

func (c *check) resources(path *field.Path, resources corev1.ResourceRequirements) {
	c.resourceList(path.Child("limits"), resources.Limits)
	c.resourceList(path.Child("requests"), resources.Requests)
	for _, name := range sortedKeys(resources.Requests) {
		request := resources.Requests[name]
		if limit, ok := resources.Limits[name]; ok && request.Cmp(limit) > 0 {
			c.invalid(path.Child("requests"), request.String(), fmt.Sprintf("must be less than or equal to %s limit of %s", name, limit.String()))
		}
	}
}

func (c *check) resourceList(path *field.Path, list corev1.ResourceList) {
	for _, name := range sortedKeys(list) {
		if !isContainerResource(name) {
			c.invalid(path.Key(string(name)), name, "must be a standard resource for containers")
		}
		c.nonNegativeQuantity(path.Key(string(name)), list[name])
	}
}

func isContainerResource(name corev1.ResourceName) bool {
	return name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage ||
		strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) || strings.Contains(string(name), "/")
}

func (c *check) probe(path *field.Path, probe *corev1.Probe, succeedsOnce bool) {
	if probe == nil {
		return
	}
	c.probeHandler(path, &probe.ProbeHandler)
	nonNegative(c, path.Child("initialDelaySeconds"), &probe.InitialDelaySeconds)
	nonNegative(c, path.Child("timeoutSeconds"), &probe.TimeoutSeconds)
	nonNegative(c, path.Child("periodSeconds"), &probe.PeriodSeconds)
	nonNegative(c, path.Child("successThreshold"), &probe.SuccessThreshold)
	nonNegative(c, path.Child("failureThreshold"), &probe.FailureThreshold)
	if seconds := probe.TerminationGracePeriodSeconds; seconds != nil && !succeedsOnce {
		c.invalid(path.Child("terminationGracePeriodSeconds"), *seconds, "must not be set for readinessProbes")
	} else {
		positive(c, path.Child("terminationGracePeriodSeconds"), seconds)
	}
	if succeedsOnce && probe.SuccessThreshold != 1 {
		c.invalid(path.Child("successThreshold"), probe.SuccessThreshold, "must be 1")
	}
}

func (c *check) probeHandler(path *field.Path, handler *corev1.ProbeHandler) {
	switch {
	case membersSet(handler) > 1:
		c.forbidden(path, "may not specify more than 1 handler type")
	case handler.Exec != nil:
		if len(handler.Exec.Command) == 0 {
			c.required(path.Child("exec", "command"), "")
		}
	case handler.HTTPGet != nil:
		c.portOrName(path.Child("httpGet", "port"), handler.HTTPGet.Port)
		oneOf(c, path.Child("httpGet", "scheme"), handler.HTTPGet.Scheme, corev1.URISchemeHTTP, corev1.URISchemeHTTPS)
		for _, header := range handler.HTTPGet.HTTPHeaders {
			c.invalid(path.Child("httpGet", "httpHeaders"), header.Name, validation.IsHTTPHeaderName(header.Name)...)
		}
	case handler.TCPSocket != nil:
		c.portOrName(path.Child("tcpSocket", "port"), handler.TCPSocket.Port)
	case handler.GRPC != nil:
		c.port(path.Child("grpc", "port"), handler.GRPC.Port)
	default:
		c.required(path, "must specify a handler type")
	}
}
