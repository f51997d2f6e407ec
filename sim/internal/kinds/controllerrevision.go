package kinds

import (
	"encoding/json"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var controllerRevision = define(definition[*appsv1.ControllerRevision]{
	version: appsv1.SchemeGroupVersion, resource: "controllerrevisions",
	validateCreate: func(r *appsv1.ControllerRevision, c *check) {
		if r.Data.Raw == nil && r.Data.Object == nil {
			c.required(field.NewPath("data"), "data is mandatory")
		}
	},
	validate: func(r *appsv1.ControllerRevision, c *check) { nonNegative(c, field.NewPath("revision"), &r.Revision) },
	validateUpdate: func(r, old *appsv1.ControllerRevision, c *check) {
		immutable(c, field.NewPath("data"), json.RawMessage(r.Data.Raw), old.Data.Raw)
	},
	columns: nameAndAge(
		text("Controller", controllerOf[*appsv1.ControllerRevision]),
		number("Revision", func(r *appsv1.ControllerRevision) int64 { return r.Revision }),
	),
})
