package kinds

import (
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

var podDisruptionBudget = define(definition[*policyv1.PodDisruptionBudget]{
	version: policyv1.SchemeGroupVersion, resource: "poddisruptionbudgets", shortNames: []string{"pdb"},
	validName: anyPathSegment, needsVersion: true, anyFinalizers: true,
	newGeneration: specChanged[*policyv1.PodDisruptionBudget],
	validate: func(b *policyv1.PodDisruptionBudget, c *check) {
		if b.Spec.MinAvailable != nil && b.Spec.MaxUnavailable != nil {
			c.invalid(specPath, b.Spec, "minAvailable and maxUnavailable cannot be both set")
		}
		c.share(specPath.Child("minAvailable"), b.Spec.MinAvailable)
		c.share(specPath.Child("maxUnavailable"), b.Spec.MaxUnavailable)
		nilOrOneOf(c, specPath.Child("unhealthyPodEvictionPolicy"), b.Spec.UnhealthyPodEvictionPolicy, policyv1.AlwaysAllow, policyv1.IfHealthyBudget)
		c.selector(selectorPath, b.Spec.Selector)
	},
	status: &subresource[*policyv1.PodDisruptionBudget]{},
	columns: nameAndAge(
		text("Min Available", func(b *policyv1.PodDisruptionBudget) string { return budgetText(b.Spec.MinAvailable) }),
		text("Max Unavailable", func(b *policyv1.PodDisruptionBudget) string { return budgetText(b.Spec.MaxUnavailable) }),
		number("Allowed Disruptions", func(b *policyv1.PodDisruptionBudget) int32 { return b.Status.DisruptionsAllowed }),
	),
})

func budgetText(value *intstr.IntOrString) string {
	if value == nil {
		return "N/A"
	}
	return value.String()
}
