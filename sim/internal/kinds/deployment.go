package kinds

import (
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var deployment = define(definition[*appsv1.Deployment]{
	version: appsv1.SchemeGroupVersion, resource: "deployments", shortNames: []string{"deploy"}, categories: inAll,
	defaults: defaultDeployment,
	// Annotations count because the controller copies them to the ReplicaSets.
	newGeneration: func(d, old *appsv1.Deployment) bool {
		return !maps.Equal(d.Annotations, old.Annotations) || specChanged(d, old)
	},
	validate: validateDeployment,
	validateUpdate: func(d, old *appsv1.Deployment, c *check) {
		immutable(c, selectorPath, d.Spec.Selector, old.Spec.Selector)
	},
	status: &subresource[*appsv1.Deployment]{
		prepare: func(d, old *appsv1.Deployment) { d.Labels = old.Labels },
		resets:  []string{"metadata.labels"},
		validate: func(d, _ *appsv1.Deployment, c *check) {
			s := &d.Status
			c.replicaCounts(s.Replicas, s.ReadyReplicas, s.AvailableReplicas, statusCount{"updatedReplicas", s.UpdatedReplicas})
		},
	},
	scale: scaleOf(func(d *appsv1.Deployment) (**int32, int32, *metav1.LabelSelector) {
		return &d.Spec.Replicas, d.Status.Replicas, d.Spec.Selector
	}),
	columns: nameAndAge(
		text("Ready", func(d *appsv1.Deployment) string { return ratio(d.Status.ReadyReplicas, *d.Spec.Replicas) }),
		number("Up-to-date", func(d *appsv1.Deployment) int32 { return d.Status.UpdatedReplicas }),
		number("Available", func(d *appsv1.Deployment) int32 { return d.Status.AvailableReplicas }),
		containersColumn(deploymentTemplate),
		imagesColumn(deploymentTemplate),
		selectorColumn(func(d *appsv1.Deployment) *metav1.LabelSelector { return d.Spec.Selector }),
	),
})

func deploymentTemplate(d *appsv1.Deployment) *corev1.PodTemplateSpec { return &d.Spec.Template }

func defaultDeployment(d *appsv1.Deployment) {
	fillPointer(&d.Spec.Replicas, 1)
	fillPointer(&d.Spec.RevisionHistoryLimit, 10)
	fillPointer(&d.Spec.ProgressDeadlineSeconds, 600)
	strategy := &d.Spec.Strategy
	fill(&strategy.Type, appsv1.RollingUpdateDeploymentStrategyType)
	if strategy.Type == appsv1.RollingUpdateDeploymentStrategyType {
		fillPointer(&strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
		fillPointer(&strategy.RollingUpdate.MaxUnavailable, intstr.FromString("25%"))
		fillPointer(&strategy.RollingUpdate.MaxSurge, intstr.FromString("25%"))
	}
	defaultPodSpec(&d.Spec.Template.Spec)
}

func validateDeployment(d *appsv1.Deployment, c *check) {
	nonNegative(c, specPath.Child("replicas"), d.Spec.Replicas)
	c.workload("deployment", d.Spec.Selector, &d.Spec.Template)
	c.deploymentStrategy(specPath.Child("strategy"), d.Spec.Strategy)
	nonNegative(c, specPath.Child("minReadySeconds"), &d.Spec.MinReadySeconds)
	nonNegative(c, specPath.Child("revisionHistoryLimit"), d.Spec.RevisionHistoryLimit)
	if deadline := *d.Spec.ProgressDeadlineSeconds; deadline <= d.Spec.MinReadySeconds {
		c.invalid(specPath.Child("progressDeadlineSeconds"), deadline, "must be greater than minReadySeconds")
	}
}

func (c *check) deploymentStrategy(path *field.Path, strategy appsv1.DeploymentStrategy) {
	oneOf(c, path, strategy.Type, appsv1.RecreateDeploymentStrategyType, appsv1.RollingUpdateDeploymentStrategyType)
	rolling, path := strategy.RollingUpdate, path.Child("rollingUpdate")
	switch {
	case strategy.Type == appsv1.RecreateDeploymentStrategyType && rolling != nil:
		c.forbidden(path, "may not be specified when strategy `type` is 'Recreate'")
	case strategy.Type == appsv1.RollingUpdateDeploymentStrategyType:
		c.share(path.Child("maxUnavailable"), rolling.MaxUnavailable)
		c.countOrPercent(path.Child("maxSurge"), rolling.MaxSurge)
		if magnitude(rolling.MaxUnavailable) == 0 && magnitude(rolling.MaxSurge) == 0 {
			c.invalid(path.Child("maxUnavailable"), rolling.MaxUnavailable, "may not be 0 when `maxSurge` is 0")
		}
	}
}
