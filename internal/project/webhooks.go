package project

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/reconsim/reconsim/internal/input"
)

// dropOthersWebhooks leaves out the admission webhooks that another workload serves. That does not run, so they would refuse every write.
func (in *Installation) dropOthersWebhooks() {
	others := in.othersByService()
	in.Webhooks = slices.DeleteFunc(in.Webhooks, func(o input.Object) bool {
		hooks, _ := o.Object["webhooks"].([]any)
		var server string
		hooks = slices.DeleteFunc(hooks, func(hook any) bool {
			fields, _ := hook.(map[string]any)
			service, _, _ := unstructured.NestedString(fields, "clientConfig", "service", "name")
			server = cmp.Or(server, others[service])
			return others[service] != ""
		})
		if o.Object["webhooks"] = hooks; server != "" {
			in.note("The webhooks of %s that %s serves are left out, since only main runs. A finding may rest on an object that they would refuse or complete.", o.GetName(), server)
		}
		return len(hooks) == 0
	})
}

// othersByService returns the workload that each Service sends to, unless it sends to the Pod.
func (in *Installation) othersByService() map[string]string {
	others := map[string]string{}
	all, _ := in.candidates() // They have been read once already.
	for _, c := range slices.Backward(all) {
		for _, service := range in.servicesOf(c.template.Labels) {
			others[service.Name] = c.workload.GetName()
		}
	}
	for _, service := range in.services() {
		delete(others, service.Name)
	}
	return others
}

// WebhookPorts returns the ports of the Pod that the Services of webhooks send to.
func (in *Installation) WebhookPorts() (ports []int) {
	for _, service := range in.services() {
		if !slices.Contains(in.webhookServices(), service.Name) {
			continue
		}
		for _, port := range service.Spec.Ports {
			target := cmp.Or(port.TargetPort, intstr.FromInt32(port.Port))
			ports = append(ports, target.IntValue())
			for _, named := range in.Pod.Spec.Containers[0].Ports {
				if target.StrVal != "" && named.Name == target.StrVal {
					ports = append(ports, int(named.ContainerPort))
				}
			}
		}
	}
	return ports
}

// services returns those that send to the Pod.
func (in *Installation) services() []corev1.Service { return in.servicesOf(in.Pod.Labels) }

func (in *Installation) servicesOf(pod labels.Set) (found []corev1.Service) {
	for _, o := range in.Objects {
		var service corev1.Service
		if o.GetKind() == "Service" && decode(o.Object, &service) == nil && labels.SelectorFromSet(service.Spec.Selector).Matches(pod) {
			found = append(found, service)
		}
	}
	return found
}

// clientConfigs returns where admission and conversion webhooks are sent.
func (in *Installation) clientConfigs() (configs []map[string]any) {
	add := func(holder any, path ...string) {
		object, _ := holder.(map[string]any)
		found, _, _ := unstructured.NestedFieldNoCopy(object, path...)
		if config, ok := found.(map[string]any); ok {
			configs = append(configs, config)
		}
	}
	for _, o := range in.Webhooks {
		hooks, _ := o.Object["webhooks"].([]any)
		for _, hook := range hooks {
			add(hook, "clientConfig")
		}
	}
	for _, o := range in.CRDs {
		add(o.Object, "spec", "conversion", "webhook", "clientConfig")
	}
	return configs
}

func (in *Installation) webhookServices() (names []string) {
	for _, config := range in.clientConfigs() {
		name, _, _ := unstructured.NestedString(config, "service", "name")
		names = append(names, name)
	}
	return names
}
