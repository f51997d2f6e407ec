package hunt

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/step"
)

func TestAnErrorNamesWhatIsMissing(t *testing.T) {
	sample := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"configMapName": "ca", "mode": "fast"}}}
	for message, want := range map[string]string{
		`secrets "login" not found`:                 "login",
		"failed to find the ConfigMap default/ca":   "ca",
		"the ConfigMap default/ca is not in PEM":    "",
		"a setting is missing for the mode fast":    "",
		"failed to find the ConfigMap default/cash": "",
	} {
		if got := missedIn(message, []*unstructured.Unstructured{sample}).Name; got != want {
			t.Errorf("%s: got %q, want %q", message, got, want)
		}
	}
	if kind := missedIn(`Pool.x-k8s.io "a" not found`, nil).Kind; kind != "Pool.x-k8s.io" {
		t.Errorf("got the kind %q", kind)
	}
}

func TestWhatIsNamedAfterASampleIsTheOperatorsToMakeUnlessItIsANode(t *testing.T) {
	sample := &unstructured.Unstructured{}
	sample.SetName("shop")
	run := &check.Outcome{Plan: plan.Of([]*step.Step{{Verb: step.Apply, Object: sample}}, 1)}
	for message, want := range map[string]string{`Secret "shop" not found`: "", `namespaces "shop-team" not found`: "", `Node "shop" not found`: "shop"} {
		if got, _ := neverGiven(run, message); got.Name != want {
			t.Errorf("%s: got %q, want %q", message, got, want)
		}
	}
}
