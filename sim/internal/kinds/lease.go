package kinds

import (
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
)

var lease = define(definition[*coordinationv1.Lease]{
	version: coordinationv1.SchemeGroupVersion, resource: "leases",
	createOnUpdate: true, needsVersion: true, anyFinalizers: true,
	validate: func(l *coordinationv1.Lease, c *check) {
		if seconds := l.Spec.LeaseDurationSeconds; seconds != nil && *seconds <= 0 {
			c.invalid(specPath.Child("leaseDurationSeconds"), *seconds, "must be greater than 0")
		}
		nonNegative(c, specPath.Child("leaseTransitions"), l.Spec.LeaseTransitions)
	},
	columns: nameAndAge(text("Holder", func(l *coordinationv1.Lease) string { return ptr.Deref(l.Spec.HolderIdentity, "") })),
})
