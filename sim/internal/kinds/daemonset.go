package kinds

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var daemonSet = define(definition[*appsv1.DaemonSet]{
	version: appsv1.SchemeGroupVersion, resource: "daemonsets", shortNames: []string{"ds"}, categories: inAll,
	defaults:      defaultDaemonSet,
	prepareCreate: func(d *appsv1.DaemonSet) { setTemplateGeneration(d, max(templateGeneration(d), 1)) },
	prepareUpdate: countTemplateChange,
	newGeneration: specChanged[*appsv1.DaemonSet],
	validate: func(d *appsv1.DaemonSet, c *check) {
		c.workload("daemonset", d.Spec.Selector, &d.Spec.Template)
		nonNegative(c, specPath.Child("minReadySeconds"), &d.Spec.MinReadySeconds)
		c.daemonSetStrategy(specPath.Child("updateStrategy"), d.Spec.UpdateStrategy)
		nonNegative(c, specPath.Child("revisionHistoryLimit"), d.Spec.RevisionHistoryLimit)
	},
	validateUpdate: func(d, old *appsv1.DaemonSet, c *check) {
		immutable(c, selectorPath, d.Spec.Selector, old.Spec.Selector)
	},
	status: &subresource[*appsv1.DaemonSet]{prepare: countTemplateChange},
	columns: nameAndAge(
		number("Desired", func(d *appsv1.DaemonSet) int32 { return d.Status.DesiredNumberScheduled }),
		number("Current", func(d *appsv1.DaemonSet) int32 { return d.Status.CurrentNumberScheduled }),
		number("Ready", func(d *appsv1.DaemonSet) int32 { return d.Status.NumberReady }),
		number("Up-to-date", func(d *appsv1.DaemonSet) int32 { return d.Status.UpdatedNumberScheduled }),
		number("Available", func(d *appsv1.DaemonSet) int32 { return d.Status.NumberAvailable }),
		text("Node Selector", func(d *appsv1.DaemonSet) string { return labels.FormatLabels(d.Spec.Template.Spec.NodeSelector) }),
		containersColumn(daemonSetTemplate),
		imagesColumn(daemonSetTemplate),
		selectorColumn(func(d *appsv1.DaemonSet) *metav1.LabelSelector { return d.Spec.Selector }),
	),
})

func daemonSetTemplate(d *appsv1.DaemonSet) *corev1.PodTemplateSpec { return &d.Spec.Template }

func defaultDaemonSet(d *appsv1.DaemonSet) {
	fillKey(&d.Annotations, appsv1.DeprecatedTemplateGeneration, "0")
	fillPointer(&d.Spec.RevisionHistoryLimit, 10)
	strategy := &d.Spec.UpdateStrategy
	fill(&strategy.Type, appsv1.RollingUpdateDaemonSetStrategyType)
	if strategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
		fillPointer(&strategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
		fillPointer(&strategy.RollingUpdate.MaxUnavailable, intstr.FromInt32(1))
	}
	if strategy.RollingUpdate != nil {
		fillPointer(&strategy.RollingUpdate.MaxUnavailable, intstr.FromInt32(0))
		fillPointer(&strategy.RollingUpdate.MaxSurge, intstr.FromInt32(0))
	}
	defaultPodSpec(&d.Spec.Template.Spec)
}

// templateGeneration reads the annotation in which the server counts changes to the template.
func templateGeneration(d *appsv1.DaemonSet) int {
	n, _ := strconv.Atoi(d.Annotations[appsv1.DeprecatedTemplateGeneration])
	return n
}

func setTemplateGeneration(d *appsv1.DaemonSet, n int) {
	d.Annotations = with(d.Annotations, appsv1.DeprecatedTemplateGeneration, strconv.Itoa(n))
}

func countTemplateChange(d, old *appsv1.DaemonSet) {
	setTemplateGeneration(d, templateGeneration(old)+count(!same(&d.Spec.Template, &old.Spec.Template)))
}

func (c *check) daemonSetStrategy(path *field.Path, strategy appsv1.DaemonSetUpdateStrategy) {
	oneOf(c, path, strategy.Type, appsv1.RollingUpdateDaemonSetStrategyType, appsv1.OnDeleteDaemonSetStrategyType)
	if strategy.Type != appsv1.RollingUpdateDaemonSetStrategyType {
		return
	}
	rolling, path := strategy.RollingUpdate, path.Child("rollingUpdate")
	c.share(path.Child("maxUnavailable"), rolling.MaxUnavailable)
	c.share(path.Child("maxSurge"), rolling.MaxSurge)
	switch count(magnitude(rolling.MaxUnavailable) != 0, magnitude(rolling.MaxSurge) != 0) {
	case 0:
		c.required(path.Child("maxUnavailable"), "cannot be 0 when maxSurge is 0")
	case 2:
		c.invalid(path.Child("maxSurge"), rolling.MaxSurge, "may not be set when maxUnavailable is non-zero")
	}
}
