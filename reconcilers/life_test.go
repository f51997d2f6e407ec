package reconcilers_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/fixtures/matchers"
	"github.com/reconsim/reconsim/reconcilers/bugs"
	"github.com/reconsim/reconsim/sim"
)

// Each of these needs a fault in the life of a node or of an operator.
var lifeBugs = []bug{
	{
		name: "stranded-member", operator: managed(bugs.StrandedMember), checks: []string{"invariant"}, optIn: "node-loss",
		steps: steps(sim.Apply(plain)), invariant: stuckPodsAreReplaced,
	},
	{
		name: "blocked-drain", operator: managed(bugs.BlockedDrain), checks: []string{"invariant"}, optIn: "node-drain",
		steps: steps(sim.Apply(plain)), invariant: drainsSucceed,
	},
	{
		name: "failed-by-shutdown", operator: managed(bugs.FailedByShutdown), checks: []string{"divergence"}, optIn: "sigterm",
		steps: steps(sim.Apply(plain)),
	},
	{
		name: "skipped-injection", operator: managed(bugs.SkippedInjection), checks: []string{"divergence"}, optIn: "webhook-outage",
		steps: steps(sim.Apply(plain)),
	},
	{
		name: "deposed-leader", clientGo: true, checks: []string{"invariant"}, optIn: "lease-loss",
		operator: func(variant bugs.Variant) sim.Operator { return process(bugs.DeposedLeader)(variant).Replicas(2) },
		steps:    oneByOne("a", "b", "c", "d"), invariant: numbersAreUnique, varies: "status.value",
	},
}

func oneByOne(names ...string) (all []sim.Step) {
	for _, name := range names {
		all = append(all, sim.Apply(&apis.Widget{ObjectMeta: metav1.ObjectMeta{Name: name}}), sim.Advance(time.Minute))
	}
	return all
}

func numbersAreUnique(ctx context.Context, cluster client.Reader) error {
	var widgets apis.WidgetList
	err := cluster.List(ctx, &widgets)
	holders := map[string]string{}
	for _, w := range widgets.Items {
		if other, taken := holders[w.Status.Value]; taken && w.Status.Value != "" {
			return fmt.Errorf("the Widgets %s and %s have one number", other, w.Name)
		}
		holders[w.Status.Value] = w.Name
	}
	return err
}

func stuckPodsAreReplaced(ctx context.Context, cluster client.Reader) error {
	var pods corev1.PodList
	if err := cluster.List(ctx, &pods); err != nil {
		return err
	}
	if len(pods.Items) == 1 && pods.Items[0].DeletionTimestamp != nil && time.Since(pods.Items[0].DeletionTimestamp.Time) > 5*time.Minute {
		return errors.New("the only Pod has been terminating for five minutes")
	}
	return nil
}

func drainsSucceed(ctx context.Context, cluster client.Reader) error {
	var nodes corev1.NodeList
	var pods corev1.PodList
	if err := errors.Join(cluster.List(ctx, &nodes), cluster.List(ctx, &pods)); err != nil {
		return err
	}
	for _, node := range nodes.Items {
		ended := node.Spec.Unschedulable && node.Annotations["reconsim.test/drain"] == ""
		if ended && slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return pod.Spec.NodeName == node.Name && pod.DeletionTimestamp == nil }) {
			return fmt.Errorf("the drain of %s was given up with a Pod still on it", node.Name)
		}
	}
	return nil
}

func TestEachFaultAloneFindsItsBug(t *testing.T) {
	for _, b := range lifeBugs {
		t.Run(b.name, func(t *testing.T) {
			if found := b.search(t, *first); !b.clientGo {
				b.comesBack(t, found.Finding)
			}

			others := b.config(bugs.Buggy)
			others.Faults, others.Seed, others.Runs = sim.AllFaults().Without(b.optIn), *first, 3**runs
			if b.optIn == "lease-loss" {
				others.Faults = others.Faults.Without("outage") // That takes the Lease away too.
			}
			NewWithT(t).Expect(explore(t, others, b.steps)).NotTo(matchers.HaveFinding(BeElementOf(b.checks)))

			withstands(t, b.config(bugs.Fixed), b.steps, b.optIn)
		})
	}
}

// withstands places a fault, so that it surely strikes, and lets the seeds draw it too.
func withstands(t *testing.T, config sim.Config, steps []sim.Step, fault string) {
	t.Helper()
	config.Faults, config.Seed, config.Runs = sim.OnlyFaults(fault), *first, max(*runs/2, 1)
	g, report := NewWithT(t), explore(t, config, slices.Insert(slices.Clone(steps), 0, sim.Fault(sim.FaultSpec{Type: fault})))
	g.Expect(report).To(matchers.HavePassed())
	g.Expect(report.Explored.Faults).To(ContainElement(And(HaveField("Name", fault), HaveField("Fired", BeNumerically(">", 0)))))
}
