package kinds

import "k8s.io/apimachinery/pkg/util/validation/field"

// A check gathers the errors of one validation.
type check struct{ errs field.ErrorList }
