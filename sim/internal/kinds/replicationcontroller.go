package kinds

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
)

var replicationController = define(definition[*corev1.ReplicationController]{
	version: corev1.SchemeGroupVersion, resource: "replicationcontrollers", shortNames: []string{"rc"}, categories: inAll,
	defaults:      defaultReplicationController,
	newGeneration: specChanged[*corev1.ReplicationController],
	validate: func(r *corev1.ReplicationController, c *check) {
		nonNegative(c, specPath.Child("replicas"), r.Spec.Replicas)
		nonNegative(c, specPath.Child("minReadySeconds"), &r.Spec.MinReadySeconds)
		if r.Spec.Template == nil {
			c.required(templatePath, "")
			return
		}
		c.workload("ReplicationController", &metav1.LabelSelector{MatchLabels: r.Spec.Selector}, r.Spec.Template)
	},
	status: &subresource[*corev1.ReplicationController]{validate: func(r, _ *corev1.ReplicationController, c *check) {
		c.replicaCounts(r.Status.Replicas, r.Status.ReadyReplicas, r.Status.AvailableReplicas)
	}},
	scale: scaleOf(func(r *corev1.ReplicationController) (**int32, int32, *metav1.LabelSelector) {
		return &r.Spec.Replicas, r.Status.Replicas, &metav1.LabelSelector{MatchLabels: r.Spec.Selector}
	}),
	deletion: Deletion{Orphans: true},
	fields: func(r *corev1.ReplicationController) fields.Set {
		return fields.Set{"status.replicas": strconv.Itoa(int(r.Status.Replicas))}
	},
})

func defaultReplicationController(r *corev1.ReplicationController) {
	fillPointer(&r.Spec.Replicas, 1)
	template := r.Spec.Template
	if template == nil {
		return
	}
	defaultPodSpec(&template.Spec)
	if len(r.Spec.Selector) == 0 && len(template.Labels) > 0 {
		r.Spec.Selector = template.Labels
	}
	if len(r.Labels) == 0 && len(template.Labels) > 0 {
		r.Labels = template.Labels
	}
}
