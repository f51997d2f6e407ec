package kinds

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var replicaSet = define(definition[*appsv1.ReplicaSet]{
	version: appsv1.SchemeGroupVersion, resource: "replicasets", shortNames: []string{"rs"}, categories: inAll,
	defaults: func(r *appsv1.ReplicaSet) {
		fillPointer(&r.Spec.Replicas, 1)
		defaultPodSpec(&r.Spec.Template.Spec)
	},
	newGeneration: specChanged[*appsv1.ReplicaSet],
	validate: func(r *appsv1.ReplicaSet, c *check) {
		nonNegative(c, specPath.Child("replicas"), r.Spec.Replicas)
		nonNegative(c, specPath.Child("minReadySeconds"), &r.Spec.MinReadySeconds)
		c.workload("ReplicaSet", r.Spec.Selector, &r.Spec.Template)
	},
	validateUpdate: func(r, old *appsv1.ReplicaSet, c *check) {
		immutable(c, selectorPath, r.Spec.Selector, old.Spec.Selector)
	},
	status: &subresource[*appsv1.ReplicaSet]{validate: func(r, _ *appsv1.ReplicaSet, c *check) {
		s := &r.Status
		c.replicaCounts(s.Replicas, s.ReadyReplicas, s.AvailableReplicas, statusCount{"fullyLabeledReplicas", s.FullyLabeledReplicas})
	}},
	scale: scaleOf(func(r *appsv1.ReplicaSet) (**int32, int32, *metav1.LabelSelector) {
		return &r.Spec.Replicas, r.Status.Replicas, r.Spec.Selector
	}),
	columns: nameAndAge(
		number("Desired", func(r *appsv1.ReplicaSet) int32 { return *r.Spec.Replicas }),
		number("Current", func(r *appsv1.ReplicaSet) int32 { return r.Status.Replicas }),
		number("Ready", func(r *appsv1.ReplicaSet) int32 { return r.Status.ReadyReplicas }),
		containersColumn(replicaSetTemplate),
		imagesColumn(replicaSetTemplate),
		selectorColumn(func(r *appsv1.ReplicaSet) *metav1.LabelSelector { return r.Spec.Selector }),
	),
})

func replicaSetTemplate(r *appsv1.ReplicaSet) *corev1.PodTemplateSpec { return &r.Spec.Template }
