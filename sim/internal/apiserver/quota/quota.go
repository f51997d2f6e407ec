package quota

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/resourcequota"
	quotav1 "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/apiserver/pkg/quota/v1/generic"

	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// Concerns says whether a write can use up quota. old is nil for a create.
func Concerns(resource schema.GroupResource, subresource string, old kinds.Object) bool {
	switch old := old.(type) {
	case nil:
		return subresource == "" && resource.Resource != "events" && resource != corev1.Resource("bindings")
	case *corev1.Pod:
		return subresource == "resize" || subresource == "" && old.Spec.ActiveDeadlineSeconds == nil
	case *corev1.Service, *corev1.PersistentVolumeClaim:
		return subresource == ""
	}
	return false
}

// Charge returns the quotas with what a write that [Concerns] them adds to their status, or a StatusError.
func Charge(quotas []corev1.ResourceQuota, write admission.Attributes) ([]corev1.ResourceQuota, error) {
	return resourcequota.CheckRequest(quotas, write, evaluatorOf(write.GetResource().GroupResource()), nil)
}

// Usage returns what the objects of some resources use of each limit in a quota's spec that they count against.
func Usage(q *corev1.ResourceQuota, resources []schema.GroupResource, list func(schema.GroupResource) []kinds.Object) corev1.ResourceList {
	used := corev1.ResourceList{}
	for _, resource := range resources {
		e := evaluatorOf(resource)
		names := e.MatchingResources(quotav1.ResourceNames(q.Spec.Hard))
		if len(names) == 0 || !Concerns(resource, "", nil) {
			continue
		}
		for _, name := range names {
			used[name] = used[name].DeepCopy()
		}
		for _, obj := range list(resource) {
			if inScope(q, obj) {
				used = quotav1.Add(used, quotav1.Mask(e.usage(obj), names))
			}
		}
	}
	return used
}

// An evaluator is the library's counter of one resource's objects, with what they use besides.
type evaluator struct {
	quotav1.Evaluator
	// measures says whether a limit is on something that uses returns.
	measures func(corev1.ResourceName) bool
	uses     func(runtime.Object) corev1.ResourceList
}

func evaluatorOf(resource schema.GroupResource) evaluator {
	var alias corev1.ResourceName
	if resource.Group == "" && slices.Contains([]string{"configmaps", "persistentvolumeclaims", "replicationcontrollers", "resourcequotas", "secrets", "services"}, resource.Resource) {
		alias = corev1.ResourceName(resource.Resource)
	}
	e := evaluator{Evaluator: generic.NewObjectCountEvaluator(resource, nil, alias)}
	switch resource {
	case corev1.Resource("pods"):
		e.measures, e.uses = measuresPods, podUsage
	case corev1.Resource("services"):
		e.measures, e.uses = measuresServices, serviceUsage
	case corev1.Resource("persistentvolumeclaims"):
		e.measures, e.uses = measuresClaims, claimUsage
	}
	return e
}

// Handles leaves out the updates of a Pod that cannot move it to another scope.
func (evaluator) Handles(write admission.Attributes) bool {
	pod, ok := write.GetObject().(*corev1.Pod)
	return !ok || write.GetOperation() == admission.Create || write.GetSubresource() != "" || pod.Spec.ActiveDeadlineSeconds != nil
}

func (e evaluator) MatchingResources(names []corev1.ResourceName) []corev1.ResourceName {
	matching := e.Evaluator.MatchingResources(names)
	for _, name := range names {
		if e.measures != nil && e.measures(name) {
			matching = append(matching, name)
		}
	}
	return matching
}

func (e evaluator) Matches(q *corev1.ResourceQuota, obj runtime.Object) (bool, error) {
	return len(e.MatchingResources(quotav1.ResourceNames(q.Status.Hard))) > 0 && inScope(q, obj), nil
}

func (e evaluator) Usage(obj runtime.Object) (corev1.ResourceList, error) { return e.usage(obj), nil }

func (e evaluator) usage(obj runtime.Object) corev1.ResourceList {
	used, _ := e.Evaluator.Usage(obj) // counting never fails
	if e.uses != nil {
		maps.Copy(used, e.uses(obj))
	}
	return used
}

// Constraints demands that each container state the processor time and the memory that are limited.
func (evaluator) Constraints(limited []corev1.ResourceName, obj runtime.Object) error {
	pod, ok := obj.(*corev1.Pod)
	if !ok || pod.Spec.Resources != nil && len(pod.Spec.Resources.Requests)+len(pod.Spec.Resources.Limits) > 0 {
		return nil
	}
	var lacks []string
	for _, name := range slices.Sorted(slices.Values(limited)) {
		if base := baseName(name); base != corev1.ResourceCPU && base != corev1.ResourceMemory {
			continue
		}
		var silent []string
		for _, c := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
			if _, stated := computeUsage(c.Resources.Requests, c.Resources.Limits)[name]; !stated {
				silent = append(silent, c.Name)
			}
		}
		if slices.Sort(silent); silent != nil {
			lacks = append(lacks, fmt.Sprintf("%s for: %s", name, strings.Join(silent, ",")))
		}
	}
	if lacks == nil {
		return nil
	}
	return fmt.Errorf("must specify %s", strings.Join(lacks, "; "))
}
