package apiserver

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// serveBinding serves pods/binding, and the older bindings resource that does the same.
func (c *call) serveBinding() (*Response, error) {
	binding, err := c.decode(bindingType)
	if err != nil {
		return nil, err
	}
	if c.family.name == bindings {
		c.endpoint, c.subresource, c.name = c.server.catalog.Load().families[pods].storage, "binding", binding.GetName()
	}
	if binding.GetName() != c.name {
		return nil, apierrors.NewBadRequest("name in URL does not match name in Binding object")
	}
	if err := c.bind(binding); err != nil {
		return nil, err
	}
	return c.respondSuccess(http.StatusCreated, nil), nil
}

func (c *call) bind(sent kinds.Object) error {
	admitted, err := c.admitAction(sent)
	if err != nil {
		return err
	}
	binding := admitted.(*corev1.Binding)
	switch target := binding.Target; {
	case target.Kind != "" && target.Kind != "Node":
		return field.NotSupported(field.NewPath("target", "kind"), target.Kind, []string{"Node", "<empty>"})
	case target.Name == "":
		return field.Required(field.NewPath("target", "name"), "")
	}
	_, err = c.overwriteAsIs(func(obj kinds.Object) error { return c.assign(obj.(*corev1.Pod), binding) })
	return err
}

func (c *call) assign(pod *corev1.Pod, binding *corev1.Binding) error {
	switch {
	case binding.UID != "" && binding.UID != pod.UID:
		return c.wrongUID(binding.UID, pod.UID)
	case binding.ResourceVersion != "" && binding.ResourceVersion != pod.ResourceVersion:
		return c.conflict()
	}
	if err := unassignable(pod); err != nil {
		return apierrors.NewConflict(schema.GroupResource{Resource: "pods/binding"}, pod.Name, err)
	}
	pod.Spec.NodeName = binding.Target.Name
	if len(binding.Annotations) > 0 {
		annotations := map[string]string{}
		maps.Copy(annotations, pod.Annotations)
		maps.Copy(annotations, binding.Annotations)
		pod.Annotations = annotations
	}
	setPodCondition(pod, corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionTrue})
	return nil
}

func unassignable(pod *corev1.Pod) error {
	switch {
	case pod.DeletionTimestamp != nil:
		return fmt.Errorf("pod %s is being deleted, cannot be assigned to a host", pod.Name)
	case pod.Spec.NodeName != "":
		return fmt.Errorf("pod %s is already assigned to node %q", pod.Name, pod.Spec.NodeName)
	case len(pod.Spec.SchedulingGates) > 0:
		return fmt.Errorf("pod %s has non-empty .spec.schedulingGates", pod.Name)
	}
	return nil
}

// setPodCondition leaves the slice that the Pod had unchanged.
func setPodCondition(pod *corev1.Pod, condition corev1.PodCondition) {
	condition.LastTransitionTime = timestamp()
	conditions := slices.Clone(pod.Status.Conditions)
	i := slices.IndexFunc(conditions, func(c corev1.PodCondition) bool { return c.Type == condition.Type })
	if i < 0 {
		pod.Status.Conditions = append(conditions, condition)
		return
	}
	if conditions[i].Status == condition.Status {
		condition.LastTransitionTime = conditions[i].LastTransitionTime
	}
	conditions[i], pod.Status.Conditions = condition, conditions
}

// serveLog answers for containers that never write anything.
func (c *call) serveLog() (*Response, error) {
	pod, err := c.get()
	if err != nil {
		return nil, err
	}
	return &Response{Code: http.StatusOK, ContentType: "text/plain", Object: pod.Object}, nil
}

// AdmitExec is what a caller accepts that runs a command itself, if the server would have.
const AdmitExec = "application/json; run=caller"

func (c *call) admitExec() (*Response, error) {
	if c.request.Accept != AdmitExec {
		return c.refuse()
	}
	found, err := c.serveLog()
	if err != nil {
		return nil, err
	}
	pod, name := found.Object.(*corev1.Pod), c.request.Query.Get("container")
	named := func(container corev1.Container) bool { return container.Name == name }
	switch {
	case pod.Spec.NodeName == "":
		return nil, apierrors.NewBadRequest(fmt.Sprintf("pod %s does not have a host assigned", pod.Name))
	case name == "" && len(pod.Spec.Containers) > 1:
		return nil, apierrors.NewBadRequest(fmt.Sprintf("a container name must be specified for pod %s", pod.Name))
	case name != "" && !slices.ContainsFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), named):
		return nil, apierrors.NewBadRequest(fmt.Sprintf("container %s is not valid for pod %s", name, pod.Name))
	case pod.Status.Phase != corev1.PodRunning:
		return nil, apierrors.NewInternalError(fmt.Errorf("container not found (%q)", cmp.Or(name, pod.Spec.Containers[0].Name)))
	}
	return found, nil
}
