package check

import (
	"context"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// Converged fails when the cluster is at rest, and not as it was asked to be.
const Converged Name = "converged"

var converged = &Check{Name: Converged, AtRest: func(v *View) []*Failure {
	return append(appendOne(appendOne(nil, assertion(v)), unconverged(v)), generationsBehind(v)...)
}}

// assertion judges the step that has brought the cluster to rest, if that asks for something.
func assertion(v *View) (f *Failure) {
	switch s := v.Step; s.Verb {
	case step.Expect:
		if err := v.Ask(Converged, s.Title(), s.Condition); err != nil {
			f = OfStep(s, fmt.Sprintf("%s: at rest, %v", s.Title(), err))
		}
	case step.Assert, step.Error:
		err := v.Ask(Converged, s.Title(), func(ctx context.Context, cluster client.Reader) (err error) {
			if f, err = Assertion(ctx, cluster, s); f == nil && err == nil && s.Verb == step.Error {
				f = inNoNamespace(ctx, cluster, s, v.Ledger.History)
			}
			return err
		})
		if err != nil {
			v.Reject(err)
		} else if f != nil {
			f.Reason = phrase.Gist(f.Message)
		}
	default:
	}
	return f
}

func unconverged(v *View) *Failure {
	if v.Converged == nil {
		return nil
	}
	err := v.Ask(Converged, "Config.Converged", v.Converged)
	if err == nil {
		return nil
	}
	return &Failure{Check: Converged, Cause: "condition", Reason: phrase.Gist(err.Error()), OfUser: true, Message: "at rest, " + err.Error()}
}

// generationsBehind finds the live objects whose status tells of an older generation
// than their own. Where undisturbed runs leave one behind too, that is a warning.
func generationsBehind(v *View) (failures []*Failure) {
	for _, r := range v.Ledger.Live(isBehind) {
		v.Outcome.Behind = append(v.Outcome.Behind, r.Ref)
		failures = append(failures, &Failure{
			Check: Converged, Cause: r.Ref.Kind + " observedGeneration", Object: r.Ref, Field: "status.observedGeneration",
			Compared: true, Warning: v.Yardstick == nil || v.Yardstick.behind[v.Yardstick.general(r.Ref)],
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
