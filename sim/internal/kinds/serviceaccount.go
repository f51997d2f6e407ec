package kinds

import corev1 "k8s.io/api/core/v1"

var serviceAccount = define(definition[*corev1.ServiceAccount]{
	version: corev1.SchemeGroupVersion, resource: "serviceaccounts", shortNames: []string{"sa"},
	deletion: Deletion{ReturnsObject: true},
	columns:  nameAndAge(number("Secrets", func(a *corev1.ServiceAccount) int { return len(a.Secrets) })),
})
