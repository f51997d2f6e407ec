package reconcilers_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/fixtures/matchers"
	"github.com/reconsim/reconsim/reconcilers/bugs"
	"github.com/reconsim/reconsim/reconcilers/replicas"
	"github.com/reconsim/reconsim/reconcilers/webapp"
	"github.com/reconsim/reconsim/sim"
)

var nodeBugs = []bug{
	{
		name: "stranded-member", operator: managed(bugs.StrandedMember), checks: []string{"invariant"}, optIn: "node-loss",
		steps: steps(sim.Apply(plain)), invariant: stuckPodsAreReplaced,
	},
	{
		name: "blocked-drain", operator: managed(bugs.BlockedDrain), checks: []string{"invariant"}, optIn: "node-drain",
		steps: steps(sim.Apply(plain)), invariant: drainsSucceed,
	},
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

func TestEachNodeFaultAloneFindsItsBug(t *testing.T) {
	for _, b := range nodeBugs {
		t.Run(b.name, func(t *testing.T) {
			b.comesBack(t, b.search(t, *first).Finding)

			others := b.config(bugs.Buggy)
			others.Faults, others.Seed, others.Runs = sim.AllFaults().Without(b.optIn), *first, 3**runs
			NewWithT(t).Expect(explore(t, others, b.steps)).NotTo(matchers.HaveFinding("invariant"))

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

func TestExamplesWithstandNodeFaultsWithEveryBuiltin(t *testing.T) {
	for _, c := range []correct{
		{"webapp", sim.Manager("webapp", webapp.Setup), scaled(&apis.WebApp{ObjectMeta: demo})},
		{"replicas", sim.Process("replicas", replicas.Run), scaled(&apis.WorkerPool{ObjectMeta: demo})},
	} {
		t.Run(c.name, func(t *testing.T) {
			config := configFor(c.operator)
			config.EnableBuiltins = []string{"all"}
			withstands(t, config, c.steps, "node-loss")
			withstands(t, config, c.steps, "node-drain")
		})
	}
}

func TestClusterWithEveryBuiltinComesToRest(t *testing.T) {
	const pod = `{metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: v1}]`
	var all []sim.Step
	for _, text := range []string{
		`{apiVersion: v1, kind: ResourceQuota, metadata: {name: web}, spec: {hard: {pods: 10}}}`,
		`{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, selector: {app: web}, ports: [{port: 80}]}}`,
		`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, template: ` + pod + `}},
			volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}`,
		`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
			spec: {minReplicas: 2, maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: web}}}`,
		`{apiVersion: batch/v1, kind: CronJob, metadata: {name: tick}, spec: {schedule: "* * * * *", jobTemplate: {spec: {template: ` + pod + `, restartPolicy: Never}}}}}}`,
	} {
		obj := &unstructured.Unstructured{}
		NewWithT(t).Expect(yaml.Unmarshal([]byte(text), obj)).To(Succeed())
		all = append(all, sim.Apply(obj))
	}
	config := configFor(sim.Manager("webapp", webapp.Setup))
	config.EnableBuiltins, config.Faults = []string{"all"}, sim.OnlyFaults("node-loss", "node-drain", "pod-failure")
	passes(t, config, append(all, settle, sim.Advance(5*time.Minute), sim.Do("count the Jobs", func(ctx context.Context, c client.Client) error {
		var jobs batchv1.JobList
		if err := c.List(ctx, &jobs); err != nil || len(jobs.Items) >= 3 {
			return err
		}
		return fmt.Errorf("five minutes have left %d Jobs", len(jobs.Items))
	})))
}
