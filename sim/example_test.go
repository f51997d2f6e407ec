package sim_test

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reconcilers/bugs"
	"github.com/reconsim/reconsim/sim"
)

// This controller drops a conflict, and its filter drops the event that would have made up for that.
func ExampleExplore() {
	widget := &apis.Widget{ObjectMeta: metav1.ObjectMeta{Name: "w"}}
	report, err := sim.Explore(context.Background(), sim.Config{
		Scheme: apis.NewScheme(),
		CRDs:   []string{apis.CRDs()},
		Operators: []sim.Operator{sim.Manager("widgets", func(mgr ctrl.Manager) error {
			return bugs.IgnoredConflict(mgr, bugs.Buggy)
		})},
		Seed:     1,
		FailFast: true,
	}, sim.Apply(widget))
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(report.Verdict, report.Findings[0].Check)
	for _, line := range report.Findings[0].Story {
		if line.Fault {
			fmt.Println(line.Text)
		}
	}
	// Output:
	// failed missed-wakeup
	// conflict: another writer moves the version of Widget w
}
