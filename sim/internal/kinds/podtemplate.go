package kinds

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var podTemplate = define(definition[*corev1.PodTemplate]{
	version: corev1.SchemeGroupVersion, resource: "podtemplates",
	defaults:      func(t *corev1.PodTemplate) { defaultPodSpec(&t.Template.Spec) },
	newGeneration: func(t, old *corev1.PodTemplate) bool { return !same(&t.Template, &old.Template) },
	validate:      func(t *corev1.PodTemplate, c *check) { c.template(field.NewPath("template"), &t.Template) },
	deletion:      Deletion{ReturnsObject: true},
	columns: []column[*corev1.PodTemplate]{
		nameColumn[*corev1.PodTemplate](),
		text("Pod Labels", func(t *corev1.PodTemplate) string { return labels.FormatLabels(t.Template.Labels) }),
	},
})

var (
	templatePath = specPath.Child("template")
	selectorPath = specPath.Child("selector")
)

func (c *check) template(path *field.Path, template *corev1.PodTemplateSpec) {
	c.labels(path.Child("labels"), template.Labels)
	c.annotations(path.Child("annotations"), template.Annotations)
	c.podSpec(path.Child("spec"), &template.Spec)
	if len(template.Spec.EphemeralContainers) > 0 {
		c.forbidden(path.Child("spec", "ephemeralContainers"), "ephemeral containers not allowed in pod template")
	}
}

// workload checks the selector and the template of a kind that keeps its Pods running.
func (c *check) workload(kind string, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	if selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		c.invalid(selectorPath, selector, "empty selector is invalid for "+kind)
	}
	c.selects(selector, template)
	c.template(templatePath, template)
	oneOf(c, templatePath.Child("spec", "restartPolicy"), template.Spec.RestartPolicy, corev1.RestartPolicyAlways)
	if template.Spec.ActiveDeadlineSeconds != nil {
		c.forbidden(templatePath.Child("spec", "activeDeadlineSeconds"), "activeDeadlineSeconds in "+kind+" is not Supported")
	}
}

func (c *check) selects(selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	if selector == nil {
		c.required(selectorPath, "")
	}
	c.selector(selectorPath, selector)
	if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil && !parsed.Matches(labels.Set(template.Labels)) {
		c.invalid(templatePath.Child("metadata", "labels"), template.Labels, "`selector` does not match template `labels`")
	}
}

// A statusCount is one of the counts in a workload's status.
type statusCount struct {
	name  string
	value int32
}

// replicaCounts checks a workload's status: no count exceeds the total, and no more are available than ready.
func (c *check) replicaCounts(total, ready, available int32, others ...statusCount) {
	nonNegative(c, statusPath.Child("replicas"), &total)
	for _, n := range append(others, statusCount{"readyReplicas", ready}, statusCount{"availableReplicas", available}) {
		nonNegative(c, statusPath.Child(n.name), &n.value)
		if n.value > total {
			c.invalid(statusPath.Child(n.name), n.value, "cannot be greater than status.replicas")
		}
	}
	if available > ready {
		c.invalid(statusPath.Child("availableReplicas"), available, "cannot be greater than readyReplicas")
	}
}

// scaleOf builds the scale subresource of a kind whose replicas are defaulted, so never nil.
func scaleOf[T Object](parts func(T) (replicas **int32, current int32, selector *metav1.LabelSelector)) *Scale {
	return &Scale{
		Get: func(obj Object) (int32, int32, string) {
			replicas, current, selector := parts(obj.(T))
			return **replicas, current, metav1.FormatLabelSelector(selector)
		},
		Set: func(obj Object, n int32) {
			replicas, _, _ := parts(obj.(T))
			*replicas = &n
		},
	}
}

func containersColumn[T Object](template func(T) *corev1.PodTemplateSpec) column[T] {
	return wide(text("Containers", func(obj T) string {
		return joined(template(obj).Spec.Containers, func(c corev1.Container) string { return c.Name })
	}))
}

func imagesColumn[T Object](template func(T) *corev1.PodTemplateSpec) column[T] {
	return wide(text("Images", func(obj T) string {
		return joined(template(obj).Spec.Containers, func(c corev1.Container) string { return c.Image })
	}))
}

func selectorColumn[T Object](selector func(T) *metav1.LabelSelector) column[T] {
	return wide(text("Selector", func(obj T) string { return metav1.FormatLabelSelector(selector(obj)) }))
}
