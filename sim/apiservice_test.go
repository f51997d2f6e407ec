package sim_test

import (
	"io"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/reconsim/reconsim/sim"
)

var _ = Describe("An APIService", func() {
	service := func(field string, value map[string]any) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": map[string]any{"name": "v1.stats.example.com"}, field: value,
		}}
	}
	because := func(reason string) sim.Step {
		return sim.Assert(service("status", map[string]any{"conditions": []any{map[string]any{"type": "Available", "reason": reason}}}))
	}

	It("is available while an operator serves its group", func() {
		serving := sim.Manager("stats", func(mgr ctrl.Manager) error {
			mgr.GetWebhookServer().Register("/apis/stats.example.com/", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				_, _ = io.WriteString(w, `{"resources":[]}`)
			}))
			return nil
		})
		silent := sim.Manager("stats", func(ctrl.Manager) error { return nil })
		passes(calmly(silent),
			sim.Apply(service("spec", map[string]any{
				"group": "stats.example.com", "version": "v1", "groupPriorityMinimum": int64(10), "versionPriority": int64(10),
				"service": map[string]any{"namespace": "default", "name": "stats"},
			})), because("ServiceNotFound"),
			sim.Upgrade("stats", serving), because("Passed"),
			sim.Upgrade("stats", silent), because("FailedDiscoveryCheck"))
	})
})
