package pod

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/deployed"
)

const apiServer = "kubernetes.default.svc"

// setEnvironment gives the box its variables, and returns the command line.
func (c *container) setEnvironment() (args []string, err error) {
	env := &c.box.Env
	for name, value := range map[string]string{
		"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": "/tmp", "HOSTNAME": c.Pod.Name,
		"KUBERNETES_SERVICE_HOST": apiServer, "KUBERNETES_SERVICE_PORT": "443",
	} {
		env.Set(name, value)
	}
	for _, from := range c.spec.EnvFrom {
		var data map[string][]byte
		if ref := from.ConfigMapRef; ref != nil {
			data = c.configMap(ref.Name)
		} else if ref := from.SecretRef; ref != nil {
			data = c.secret(ref.Name)
		}
		for key, value := range data {
			env.Set(from.Prefix+key, string(value))
		}
	}
	for _, v := range c.spec.Env {
		if v.ValueFrom == nil {
			env.Set(v.Name, expand(v.Value, env.Lookup))
		} else if value, found, err := c.valueOf(v.ValueFrom); err != nil {
			return nil, fmt.Errorf("cannot start, for the variable %s: %w", v.Name, err)
		} else if found {
			env.Set(v.Name, value)
		}
	}
	for _, arg := range c.spec.Command {
		args = append(args, expand(arg, env.Lookup))
	}
	return args, nil
}

var variableUse = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand replaces each $(NAME) that is defined, as a kubelet does.
func expand(text string, lookup func(string) (string, bool)) string {
	return variableUse.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		if value, ok := lookup(match[2 : len(match)-1]); ok {
			return value
		}
		return match
	})
}

func (c *container) valueOf(from *corev1.EnvVarSource) (value string, found bool, err error) {
	key := func(kind, name, key string, data map[string][]byte, optional *bool) (string, bool, error) {
		value, found := data[key]
		if !found && !ptr.Deref(optional, false) {
			return "", false, fmt.Errorf("the %s %s has no key %s", kind, name, key)
		}
		return string(value), found, nil
	}
	if ref := from.ConfigMapKeyRef; ref != nil {
		return key("ConfigMap", ref.Name, ref.Key, c.configMap(ref.Name), ref.Optional)
	}
	if ref := from.SecretKeyRef; ref != nil {
		return key("Secret", ref.Name, ref.Key, c.secret(ref.Name), ref.Optional)
	}
	return c.downward(from.FieldRef, from.ResourceFieldRef), true, nil
}

// downward is the downward API.
func (c *container) downward(field *corev1.ObjectFieldSelector, amount *corev1.ResourceFieldSelector) string {
	if amount != nil {
		return c.amountOf(amount)
	}
	if field == nil {
		return ""
	}
	path, key, keyed := strings.Cut(strings.TrimSuffix(field.FieldPath, "']"), "['")
	if values, ok := map[string]map[string]string{"metadata.labels": c.Pod.Labels, "metadata.annotations": c.Pod.Annotations}[path]; ok {
		if keyed {
			return values[key]
		}
		var lines []string
		for _, key := range slices.Sorted(maps.Keys(values)) {
			lines = append(lines, fmt.Sprintf("%s=%q", key, values[key]))
		}
		return strings.Join(lines, "\n")
	}
	const hostIP = "10.243.0.1"
	return map[string]string{
		"metadata.name": c.Pod.Name, "metadata.namespace": c.Pod.Namespace, "metadata.uid": string(c.Pod.UID),
		"spec.serviceAccountName": c.Pod.Spec.ServiceAccountName, "spec.nodeName": "node-1",
		"status.podIP": deployed.PodIP, "status.podIPs": deployed.PodIP, "status.hostIP": hostIP, "status.hostIPs": hostIP,
	}[path]
}

// amountOf gives a resource with no limit what a small node has.
func (c *container) amountOf(selector *corev1.ResourceFieldSelector) string {
	side, name, _ := strings.Cut(selector.Resource, ".")
	amounts := c.spec.Resources.Limits
	if side == "requests" {
		amounts = c.spec.Resources.Requests
	}
	amount, set := amounts[corev1.ResourceName(name)]
	milli, divisor := amount.MilliValue(), selector.Divisor.MilliValue()
	if !set && side != "requests" {
		if milli = 1000 * 8 << 30; name == string(corev1.ResourceCPU) {
			milli = 2000
		}
	}
	if divisor == 0 {
		divisor = 1000
	}
	return fmt.Sprint((milli + divisor - 1) / divisor)
}

// secret returns nothing for one that does not exist, and so does configMap.
func (c *container) secret(name string) map[string][]byte {
	var secret corev1.Secret
	_ = c.process.Cluster().Get(context.Background(), client.ObjectKey{Namespace: c.Pod.Namespace, Name: name}, &secret)
	return secret.Data
}

func (c *container) configMap(name string) map[string][]byte {
	var configMap corev1.ConfigMap
	_ = c.process.Cluster().Get(context.Background(), client.ObjectKey{Namespace: c.Pod.Namespace, Name: name}, &configMap)
	data := map[string][]byte{}
	maps.Copy(data, configMap.BinaryData)
	for key, value := range configMap.Data {
		data[key] = []byte(value)
	}
	return data
}
