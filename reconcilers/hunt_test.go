//go:build hunt

package reconcilers_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/fixtures/matchers"
	"github.com/reconsim/reconsim/reconcilers/bugs"
	"github.com/reconsim/reconsim/reconcilers/replicas"
	"github.com/reconsim/reconsim/reconcilers/webapp"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

var huntRuns = flag.Int("hunt-runs", 0, "the budget of each hunt; 0 is the default")

// sampleOf returns the object with which the bug's own test begins.
func sampleOf(b bug) client.Object {
	switch b.name {
	case "duplicate-pods", "inherited-expectations":
		return three
	case "interrupted-resize", "missed-termination":
		return stored
	case "tombstone":
		return configMap("a")
	case "forgotten-assignments":
		return loadBalancer("first")
	case "lost-deadline":
		return widget(apis.WidgetSpec{Replicas: 1, MinReadySeconds: 30})
	case "recreated-children":
		return widget(apis.WidgetSpec{Replicas: 6})
	default:
		return plain
	}
}

// hunt gives the operator a sample, and no step, fault or condition.
func hunt(t *testing.T, operator sim.Operator, sample client.Object, failFast bool) *reports.Report {
	t.Helper()
	config := configFor(operator)
	config.Seed, config.Runs, config.FailFast = *first, *huntRuns, failFast
	if _, assignsAddresses := sample.(*corev1.Service); assignsAddresses {
		config.DisableBuiltins = append(config.DisableBuiltins, "load-balancer")
	}
	report, err := sim.Hunt(t.Context(), config, sample)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return report
}

func TestBugsAreHunted(t *testing.T) {
	tally := map[string]int{}
	for _, b := range catalogue {
		t.Run(b.name, func(t *testing.T) {
			g := NewWithT(t)
			buggy := hunt(t, b.operator(bugs.Buggy), sampleOf(b), true)
			as, told := "finding", buggy.Findings
			if len(told) == 0 {
				fixed := hunt(t, b.operator(bugs.Fixed), sampleOf(b), false)
				as, told = "question", slices.DeleteFunc(buggy.Questions, func(q reports.Finding) bool {
					return slices.ContainsFunc(fixed.Questions, func(other reports.Finding) bool { return q.Key == other.Key })
				})
			}
			if len(told) == 0 {
				as, told = "missed", []reports.Finding{{}}
			}
			tally[as]++
			fmt.Printf("%-24s %-8s %4d runs  %-15s %s\n", b.name, as, buggy.Runs, told[0].Check, told[0].Message)
			beyondReach := b.name == "unearned-success" // docs/hunt.md says why.
			g.Expect(as != "missed" || beyondReach).To(BeTrue(), "the bug was missed, and needs no condition")
		})
	}
	fmt.Printf("%d bugs gave a finding, %d a question that the fix does not, and %d were missed.\n", tally["finding"], tally["question"], tally["missed"])
}

func TestCorrectControllersPassAHunt(t *testing.T) {
	passes := func(name string, operator sim.Operator, sample client.Object) {
		t.Run(name, func(t *testing.T) {
			report := hunt(t, operator, sample, false)
			NewWithT(t).Expect(report).To(matchers.HavePassed())
			t.Log(report)
		})
	}
	for _, b := range catalogue {
		passes(b.name, b.operator(bugs.Fixed), sampleOf(b))
	}
	for _, h := range correctHabits {
		passes(h.name, h.operator, plain)
	}
	passes("webapp", sim.Manager("webapp", webapp.Setup), &apis.WebApp{ObjectMeta: metav1.ObjectMeta{Name: "shop"}})
	passes("replicas", sim.Process("replicas", replicas.Run), &apis.WorkerPool{ObjectMeta: demo})
}
