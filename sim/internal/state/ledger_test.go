package state

import (
	"testing"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

func TestAnEvictionDoesNotMakeABudgetsStatusTheOperators(t *testing.T) {
	for want, status := range map[bool]policyv1.PodDisruptionBudgetStatus{true: {ExpectedPods: 1}, false: {DisruptedPods: map[string]metav1.Time{"db-0": {}}}} {
		var ledger Ledger
		ref, by, made := trace.Ref{Kind: "PodDisruptionBudget", Name: "db"}, &trace.Writer{Role: trace.ByOperator}, &policyv1.PodDisruptionBudget{}
		ledger.Add(&trace.Change{Object: ref, By: by, New: made}, false)
		ledger.Add(&trace.Change{Object: ref, By: by, Subresource: "status", Old: made, New: &policyv1.PodDisruptionBudget{Status: status}}, false)
		if got := ledger.Get(ref).OwnStatus; got != want {
			t.Errorf("with the status %v: got %t", status, got)
		}
	}
}
