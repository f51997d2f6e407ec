package checks

import (
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/state"
)

// Behind returns a failure for each live object whose status tells of an older
// generation than its own.
func Behind(ledger *state.Ledger) []*Failure {
	var failures []*Failure
	for _, r := range ledger.Live(isBehind) {
		failures = append(failures, &Failure{
			Check: Converged, Cause: r.Ref.Kind + " observedGeneration", Object: r.Ref, Field: "status.observedGeneration",
			Message: fmt.Sprintf("%s is at generation %d, but at rest its status.observedGeneration is still %d",
				r.Ref, r.Object.GetGeneration(), observedGeneration(r.Object)),
		})
	}
	return failures
}

func isBehind(r *state.Record) bool {
	if !r.OwnStatus || r.Object.GetDeletionTimestamp() != nil {
		return false
	}
	observed := observedGeneration(r.Object)
	return observed > 0 && observed < r.Object.GetGeneration()
}

func observedGeneration(obj kinds.Object) int64 {
	if custom, ok := obj.(*unstructured.Unstructured); ok {
		observed, _, _ := unstructured.NestedInt64(custom.Object, "status", "observedGeneration")
		return observed
	}
	if status := reflect.ValueOf(obj).Elem().FieldByName("Status"); status.Kind() == reflect.Struct {
		if observed := reflect.Indirect(status.FieldByName("ObservedGeneration")); observed.CanInt() {
			return observed.Int()
		}
	}
	return 0
}
