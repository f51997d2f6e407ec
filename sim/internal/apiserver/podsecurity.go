package apiserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/pod-security-admission/admission"
	"k8s.io/pod-security-admission/admission/api/load"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/metrics"

	"github.com/reconsim/reconsim/internal/upstream"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// podSecurity is the real plugin in its default configuration, with no cluster to read yet.
var podSecurity = sync.OnceValue(func() admission.Admission {
	configuration, configurationErr := load.LoadFromData(nil)
	evaluator, evaluatorErr := upstream.PodSecurity(api.MajorMinorVersion(1, 34))
	plugin := admission.Admission{Configuration: configuration, Evaluator: evaluator, Metrics: unrecorded{}}
	if err := errors.Join(configurationErr, evaluatorErr, plugin.CompleteConfiguration()); err != nil {
		panic(fmt.Sprintf("configuring Pod Security: %v", err))
	}
	return plugin
})

// enforcePodSecurity holds Pods to their namespace's level, and warns of workloads and Pods that break it.
func (c *call) enforcePodSecurity(operation admissionv1.Operation, obj, old kinds.Object) error {
	if obj == nil || !c.underPodSecurity(obj) {
		return nil
	}
	plugin := podSecurity()
	plugin.NamespaceGetter, plugin.PodLister = admissionView{c.server}, admissionView{c.server}
	response := plugin.Validate(context.Background(), &api.AttributesRecord{
		Name: c.name, Namespace: cmp.Or(c.namespace, c.name), Kind: c.kind.GVK, Resource: c.kind.GVR(), Subresource: c.subresource,
		Operation: operation, Object: obj, OldObject: old,
	})
	c.warn(response.Warnings...)
	if !response.Allowed {
		return &apierrors.StatusError{ErrStatus: *response.Result}
	}
	return nil
}

// underPodSecurity spares the plugin all writes in a namespace that has none of its labels.
func (c *call) underPodSecurity(obj kinds.Object) bool {
	if c.subresource != "" && c.subresource != "ephemeralcontainers" {
		return false
	}
	if c.family.name != namespaces {
		if !(admission.DefaultPodSpecExtractor{}).HasPodSpec(c.family.name) {
			return false
		}
		var ok bool
		if obj, ok = c.server.object(namespaces, "", c.namespace); !ok {
			return false
		}
	}
	for label := range obj.GetLabels() {
		if strings.HasPrefix(label, "pod-security.kubernetes.io/") {
			return true
		}
	}
	return false
}

func (v admissionView) GetNamespace(_ context.Context, name string) (*corev1.Namespace, error) {
	if namespace, ok := v.server.object(namespaces, "", name); ok {
		return namespace.(*corev1.Namespace), nil
	}
	return nil, apierrors.NewNotFound(namespaces, name)
}

func (v admissionView) ListPods(_ context.Context, namespace string) ([]*corev1.Pod, error) {
	return typed[*corev1.Pod](v.server.objects(pods, namespace)), nil
}

// unrecorded keeps no metrics.
type unrecorded struct{}

func (unrecorded) RecordEvaluation(metrics.Decision, api.LevelVersion, metrics.Mode, api.Attributes) {
}
func (unrecorded) RecordExemption(api.Attributes)   {}
func (unrecorded) RecordError(bool, api.Attributes) {}
