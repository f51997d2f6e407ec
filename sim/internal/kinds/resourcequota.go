package kinds

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

var resourceQuota = define(definition[*corev1.ResourceQuota]{
	version: corev1.SchemeGroupVersion, resource: "resourcequotas", shortNames: []string{"quota"},
	defaults: func(q *corev1.ResourceQuota) { roundToMilli(q.Spec.Hard, q.Status.Hard, q.Status.Used) },
	validate: validateResourceQuota,
	validateUpdate: func(q, old *corev1.ResourceQuota, c *check) {
		immutable(c, specPath.Child("scopes"), slices.Sorted(slices.Values(q.Spec.Scopes)), slices.Sorted(slices.Values(old.Spec.Scopes)))
	},
	status: &subresource[*corev1.ResourceQuota]{}, deletion: returned,
	columns: nameAndAge(
		text("Request", func(q *corev1.ResourceQuota) string { return quotaText(q, false) }),
		text("Limit", func(q *corev1.ResourceQuota) string { return quotaText(q, true) }),
	),
})

var quotaNames = []corev1.ResourceName{
	corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage,
	corev1.ResourceRequestsCPU, corev1.ResourceRequestsMemory, corev1.ResourceRequestsStorage, corev1.ResourceRequestsEphemeralStorage,
	corev1.ResourceLimitsCPU, corev1.ResourceLimitsMemory, corev1.ResourceLimitsEphemeralStorage,
	corev1.ResourcePods, corev1.ResourceQuotas, corev1.ResourceServices, corev1.ResourceReplicationControllers, corev1.ResourceSecrets,
	corev1.ResourcePersistentVolumeClaims, corev1.ResourceConfigMaps, corev1.ResourceServicesNodePorts, corev1.ResourceServicesLoadBalancers,
}

func validateResourceQuota(q *corev1.ResourceQuota, c *check) {
	for _, name := range sortedKeys(q.Spec.Hard) {
		at := specPath.Child("hard").Key(string(name))
		c.optionalText(at, string(name), validation.IsQualifiedName)
		if !strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceHugePagesPrefix) && !slices.Contains(quotaNames, name) {
			c.invalid(at, name, "must be a standard resource for quota")
		}
		c.nonNegativeQuantity(at, q.Spec.Hard[name])
	}
}

func quotaText(q *corev1.ResourceQuota, limits bool) string {
	var parts []string
	for _, name := range sortedKeys(q.Status.Hard) {
		if used, hard := q.Status.Used[name], q.Status.Hard[name]; strings.HasPrefix(string(name), "limits.") == limits {
			parts = append(parts, fmt.Sprintf("%s: %s/%s", name, &used, &hard))
		}
	}
	return strings.Join(parts, ", ")
}
