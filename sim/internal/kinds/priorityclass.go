package kinds

import (
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var priorityClass = define(definition[*schedulingv1.PriorityClass]{
	version: schedulingv1.SchemeGroupVersion, resource: "priorityclasses", shortNames: []string{"pc"}, clusterScoped: true,
	defaults:      func(p *schedulingv1.PriorityClass) { fillPointer(&p.PreemptionPolicy, corev1.PreemptLowerPriority) },
	prepareCreate: func(p *schedulingv1.PriorityClass) { p.Generation = 1 },
	validate: func(p *schedulingv1.PriorityClass, c *check) {
		nilOrOneOf(c, field.NewPath("preemptionPolicy"), p.PreemptionPolicy, corev1.PreemptLowerPriority, corev1.PreemptNever)
	},
	validateUpdate: func(p, old *schedulingv1.PriorityClass, c *check) {
		if p.Value != old.Value {
			c.forbidden(field.NewPath("value"), "may not be changed in an update.")
		}
		immutable(c, field.NewPath("preemptionPolicy"), p.PreemptionPolicy, old.PreemptionPolicy)
	},
	columns: []column[*schedulingv1.PriorityClass]{
		nameColumn[*schedulingv1.PriorityClass](),
		number("Value", func(p *schedulingv1.PriorityClass) int32 { return p.Value }),
		flag("Global-Default", func(p *schedulingv1.PriorityClass) bool { return p.GlobalDefault }),
		ageColumn[*schedulingv1.PriorityClass](),
		text("PreemptionPolicy", func(p *schedulingv1.PriorityClass) string { return string(*p.PreemptionPolicy) }),
	},
})
