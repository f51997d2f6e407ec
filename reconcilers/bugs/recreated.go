package bugs

import (
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// orRecreated has a fix's filter pass an object that was deleted and made again. A
// relist shows that as one update, in which the generation may well be the same.
func orRecreated(variant Variant, filter predicate.Predicate) predicate.Predicate {
	if variant == Buggy {
		return filter
	}
	return predicate.Or(filter, predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return e.ObjectOld.GetUID() != e.ObjectNew.GetUID() }})
}
