package kuberay_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/generate"
	"github.com/reconsim/reconsim/sim"
)

var (
	runs      = flag.Int("runs", 10, "seeded runs for each lifecycle and each generated workload")
	workloads = flag.Int("workloads", 3, "generated workloads")
)

func configure(t *testing.T, pods ...sim.PodBehavior) sim.Config {
	g := NewWithT(t)
	source, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/ray-project/kuberay/ray-operator").Output()
	g.Expect(err).NotTo(HaveOccurred())
	config, err := wire(strings.TrimSpace(string(source)))
	g.Expect(err).NotTo(HaveOccurred())
	config.Pods, config.Seed, config.Runs = pods, 1, *runs
	return config
}

// compute returns the sample, a head and one group of workers.
func compute(t *testing.T, workers int64) *unstructured.Unstructured {
	sample, err := generate.Sample("testdata/cluster.yaml")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	sample.Object["spec"].(map[string]any)["workerGroupSpecs"].([]any)[0].(map[string]any)["replicas"] = workers
	return sample
}

// A state is what the lifecycles assert.
type state struct {
	State              rayv1.ClusterState
	ReadyWorkers, Pods int
}

func ready(workers int) sim.Step { return expect(state{rayv1.Ready, workers, workers + 1}) }

func expect(want state) sim.Step {
	return sim.Expect(fmt.Sprintf("%+v", want), func(ctx context.Context, cluster client.Reader) error {
		clusters, pods := &rayv1.RayClusterList{}, &corev1.PodList{}
		if err := errors.Join(cluster.List(ctx, clusters), cluster.List(ctx, pods)); err != nil {
			return err
		}
		got := state{Pods: len(pods.Items)}
		for _, c := range clusters.Items {
			got.State, got.ReadyWorkers = c.Status.State, int(c.Status.ReadyWorkerReplicas) //nolint:staticcheck // deprecated, but kept up
		}
		if got != want {
			return fmt.Errorf("the state is %+v", got)
		}
		return nil
	})
}

func TestScalesAndIsDeleted(t *testing.T) {
	explore(t, configure(t),
		sim.Apply(compute(t, 1)), ready(1),
		sim.Apply(compute(t, 3)), ready(3),
		sim.Apply(compute(t, 0)), sim.Apply(compute(t, 2)), ready(2),
		sim.Delete(compute(t, 2), client.PropagationPolicy(metav1.DeletePropagationForeground)), expect(state{}))
}

func TestSuspendsAndResumes(t *testing.T) {
	cluster := compute(t, 2)
	explore(t, configure(t),
		sim.Apply(cluster), ready(2),
		sim.Patch(cluster, `{"spec":{"suspend":true}}`), expect(state{State: rayv1.Suspended}),
		sim.Patch(cluster, `{"spec":{"suspend":false}}`), ready(2))
}

func TestReplacesFailedPods(t *testing.T) {
	explore(t, configure(t, sim.PodBehavior{Outcome: sim.PodFail, Times: 1}), sim.Apply(compute(t, 2)), ready(2))
}

func TestRestartsADeletedHead(t *testing.T) {
	deleteHead := sim.Do("delete the head", func(ctx context.Context, c client.Client) error {
		return c.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace("default"), client.MatchingLabels{"ray.io/node-type": "head"})
	})
	explore(t, configure(t), sim.Apply(compute(t, 1)), ready(1), deleteHead, ready(1))
}

// TestCleansUpRedis covers the operator's finalizer, which waits for a Job.
func TestCleansUpRedis(t *testing.T) {
	cluster := compute(t, 1)
	NewWithT(t).Expect(unstructured.SetNestedField(cluster.Object, "redis:6379", "spec", "gcsFaultToleranceOptions", "redisAddress")).To(Succeed())
	explore(t, configure(t), sim.Apply(cluster), ready(1), sim.Delete(cluster), expect(state{}))
}

// TestGeneratedWorkloads leaves out orphaning, which leads to the second known finding.
func TestGeneratedWorkloads(t *testing.T) {
	config := configure(t)
	lifecycles := generate.Lifecycles(config, compute(t, 2),
		generate.Only("spec.suspend", "spec.workerGroupSpecs.replicas", "spec.workerGroupSpecs.suspend"),
		generate.Without(generate.DeleteAndOrphan))
	for i := range *workloads {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			config.Seed = uint64(1 + i*config.Runs)
			explore(t, config, lifecycles.Example(i)...)
		})
	}
}
