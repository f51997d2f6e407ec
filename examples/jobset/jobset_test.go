package jobset_test

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	jobsetv1 "sigs.k8s.io/jobset/api/jobset/v1alpha2"
	"sigs.k8s.io/jobset/pkg/features"

	"github.com/reconsim/reconsim/fixtures/generate"
	"github.com/reconsim/reconsim/fixtures/matchers"
	"github.com/reconsim/reconsim/sim"
)

func configure(t *testing.T, pods ...sim.PodBehavior) sim.Config {
	g := NewWithT(t)
	source, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/jobset").Output()
	g.Expect(err).NotTo(HaveOccurred())
	config, err := wire(strings.TrimSpace(string(source)))
	g.Expect(err).NotTo(HaveOccurred())
	config.Pods, config.Seed, config.Runs = pods, 1, 10
	return config
}

// training returns the sample: a driver and two workers, each a Job of one Pod.
func training(t *testing.T, edits ...func(*jobsetv1.JobSetSpec)) *unstructured.Unstructured {
	g := NewWithT(t)
	sample, err := generate.Sample("testdata/training.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	for _, edit := range edits {
		var set jobsetv1.JobSet
		g.Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(sample.Object, &set)).To(Succeed())
		edit(&set.Spec)
		sample.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(&set)
		g.Expect(err).NotTo(HaveOccurred())
	}
	return sample
}

// A state is what the lifecycles assert.
type state struct {
	Terminal                    string
	Restarts, Jobs, RunningPods int
}

func expect(want state) sim.Step {
	return sim.Expect(fmt.Sprintf("%+v", want), func(ctx context.Context, cluster client.Reader) error {
		got, err := observe(ctx, cluster)
		if err == nil && got != want {
			err = fmt.Errorf("the state is %+v", got)
		}
		return err
	})
}

func observe(ctx context.Context, cluster client.Reader) (state, error) {
	sets, jobs, pods := &jobsetv1.JobSetList{}, &batchv1.JobList{}, &corev1.PodList{}
	for _, list := range []client.ObjectList{sets, jobs, pods} {
		if err := cluster.List(ctx, list); err != nil {
			return state{}, err
		}
	}
	got := state{Jobs: len(jobs.Items)}
	for _, set := range sets.Items {
		got.Terminal, got.Restarts = set.Status.TerminalState, int(set.Status.Restarts)
	}
	for _, pod := range pods.Items {
		if pod.Status.Phase == corev1.PodRunning {
			got.RunningPods++
		}
	}
	return got, nil
}

var keepRunning = sim.PodBehavior{Outcome: sim.PodReady}

func TestCompletesAndIsDeleted(t *testing.T) {
	set := training(t)
	sim.Test(t, configure(t),
		sim.Apply(set), expect(state{Terminal: "Completed", Jobs: 3}),
		sim.Delete(set), expect(state{}))
}

func TestSuspendsAndResumes(t *testing.T) {
	set := training(t)
	sim.Test(t, configure(t, keepRunning),
		sim.Apply(set), expect(state{Jobs: 3, RunningPods: 3}),
		sim.Patch(set, `{"spec":{"suspend":true}}`), expect(state{Jobs: 3}),
		sim.Patch(set, `{"spec":{"suspend":false}}`), expect(state{Jobs: 3, RunningPods: 3}),
		sim.Delete(set, client.PropagationPolicy(metav1.DeletePropagationForeground)), expect(state{}))
}

func TestScales(t *testing.T) {
	features.SetFeatureGateDuringTest(t, features.ElasticJobSet, true)
	sized := func(pods int32) sim.Step {
		return sim.Apply(training(t, func(spec *jobsetv1.JobSetSpec) {
			job := &spec.ReplicatedJobs[1].Template.Spec
			job.CompletionMode, job.Parallelism, job.Completions = ptr.To(batchv1.IndexedCompletion), &pods, &pods
		}))
	}
	sim.Test(t, configure(t, keepRunning),
		sized(1), expect(state{Jobs: 3, RunningPods: 3}),
		sized(3), sized(2), expect(state{Jobs: 3, RunningPods: 5}))
}

func TestSurvivesAFailedPod(t *testing.T) {
	sim.Test(t, configure(t, sim.PodBehavior{Name: "training-workers-0-*", Outcome: sim.PodFail, Times: 1}),
		sim.Apply(training(t)), expect(state{Terminal: "Completed", Jobs: 3}))
}

func TestRestartsAfterAFailedJob(t *testing.T) {
	sim.Test(t, configure(t, sim.PodBehavior{Image: "driver", Outcome: sim.PodFail, Times: 1}, keepRunning),
		sim.Apply(training(t)), expect(state{Restarts: 1, Jobs: 3, RunningPods: 3}))
}

func TestFailsAfterTooManyRestarts(t *testing.T) {
	sim.Test(t, configure(t, sim.PodBehavior{Image: "driver", Outcome: sim.PodFail, After: time.Minute}, keepRunning),
		sim.Apply(training(t)), expect(state{Terminal: "Failed", Restarts: 1, Jobs: 1}))
}

func TestStartsInOrderAndExpires(t *testing.T) {
	set := training(t, func(spec *jobsetv1.JobSetSpec) {
		spec.ReplicatedJobs[1].DependsOn = []jobsetv1.DependsOn{{Name: "driver", Status: jobsetv1.DependencyComplete}}
		spec.TTLSecondsAfterFinished = ptr.To[int32](4 * 3600)
	})
	sim.Test(t, configure(t),
		sim.Apply(set), expect(state{Terminal: "Completed", Jobs: 3}),
		sim.Advance(4*time.Hour), expect(state{}))
}

// TestPlacesExclusively needs the Pod webhooks, which refuse a Job's other Pods until its first has a node.
func TestPlacesExclusively(t *testing.T) {
	set := training(t, func(spec *jobsetv1.JobSetSpec) {
		spec.ReplicatedJobs = spec.ReplicatedJobs[:1]
		job := &spec.ReplicatedJobs[0].Template.Spec
		job.Parallelism, job.Completions = ptr.To[int32](2), ptr.To[int32](2)
	})
	set.SetAnnotations(map[string]string{jobsetv1.ExclusiveKey: corev1.LabelTopologyZone})
	sim.Test(t, configure(t, keepRunning), sim.Apply(set), expect(state{Jobs: 1, RunningPods: 2}))
}

// TestGeneratedWorkloads varies fields that the operator's webhook lets a user change. It leaves
// out orphaning, which leads to the known finding.
func TestGeneratedWorkloads(t *testing.T) {
	config := configure(t, keepRunning)
	sim.Check(t, config, generate.Lifecycles(config, training(t),
		generate.Only("spec.suspend", "spec.failurePolicy.maxRestarts"), generate.Without(generate.DeleteAndOrphan)))
}

// TestOrphanedJobsBlockANewJobSet replays the finding that README.md explains.
func TestOrphanedJobsBlockANewJobSet(t *testing.T) {
	g, config := NewWithT(t), configure(t)
	config.ReplayFile = "testdata/orphaned-jobs.replay.json"
	report, err := sim.Explore(t.Context(), config)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(report).To(matchers.HaveFinding("error-loop", ContainSubstring("already exists")))
}
