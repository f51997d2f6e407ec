//go:build conformance

package deploy_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/controlplane"
)

const (
	shards   = 8
	patience = 2 * time.Minute
)

// No kubelet runs here, so the test ends the Pods as a kubelet would report it.
func TestTheJobsOnARealControlPlane(t *testing.T) {
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(patience)
	g.SetDefaultEventuallyPollingInterval(patience / 1000)
	cluster := start(t)

	pods := func() []corev1.Pod {
		var list corev1.PodList
		g.Expect(cluster.List(t.Context(), &list, client.MatchingLabels{batchv1.JobNameLabel: "reconsim-shards"})).To(Succeed())
		return list.Items
	}
	g.Eventually(pods).Should(HaveLen(shards))
	for _, pod := range pods() {
		container := pod.Spec.Containers[0]
		g.Expect(container.Args).To(ContainElement(fmt.Sprintf("--shard=$(JOB_COMPLETION_INDEX)/%d", shards)))
		g.Expect(container.Env).To(ContainElement(HaveField("Name", "JOB_COMPLETION_INDEX")))
		exitCode := map[string]int32{"2": 1}[pod.Annotations[batchv1.JobCompletionIndexAnnotation]]
		g.Expect(cluster.Status().Patch(t.Context(), ended(pod, exitCode), client.MergeFrom(&pod))).To(Succeed())
	}

	var job batchv1.Job
	g.Eventually(func() ([]batchv1.JobCondition, error) {
		err := cluster.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: "reconsim-shards"}, &job)
		return job.Status.Conditions, err
	}).Should(ContainElement(HaveField("Type", batchv1.JobFailed)))
	g.Expect(job.Status.CompletedIndexes).To(Equal("0,1,3-7"), "a finding must not stop the other shards")
	g.Expect(pods()).To(HaveLen(shards), "a finding must not be retried")
}

// start applies the manifests strictly, under the strictest Pod Security level. The patched Jobs are only tried.
func start(t *testing.T) client.Client {
	t.Helper()
	g := NewWithT(t)
	plane, err := controlplane.Start(controlplane.Options{ControllerManager: true})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(plane.Stop()).To(Succeed()) })
	kubectl, err := controlplane.Binary("kubectl")
	g.Expect(err).NotTo(HaveOccurred())
	run := func(input string, args ...string) string {
		cmd := exec.Command(kubectl, append(args, "--kubeconfig", plane.Kubeconfig, "--cache-dir", t.TempDir())...)
		cmd.Stdin = strings.NewReader(input)
		output, err := cmd.CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), "%s", output)
		return string(output)
	}
	run("", "label", "namespace", "default", "pod-security.kubernetes.io/enforce=restricted", "pod-security.kubernetes.io/warn=restricted")
	for _, campaign := range []string{"hunt", "envtest"} {
		patched := run("", "patch", "--local", "-f", "kubernetes/shards.yaml", "--patch-file", "kubernetes/patches/"+campaign+".yaml", "-o", "yaml")
		g.Expect(patched).To(And(ContainSubstring("- "+campaign+"\n"), ContainSubstring("mountPath: /reports"), Not(ContainSubstring("/scenarios"))))
		run(patched, "apply", "--validate=strict", "--warnings-as-errors", "--dry-run=server", "-f", "-")
	}
	run("", "apply", "--validate=strict", "--warnings-as-errors", "-f", "kubernetes")
	cluster, err := client.New(plane.Config, client.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	return cluster
}

func ended(pod corev1.Pod, exitCode int32) *corev1.Pod {
	pod.Status.Phase = corev1.PodSucceeded
	if exitCode != 0 {
		pod.Status.Phase = corev1.PodFailed
	}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
		Name:  pod.Spec.Containers[0].Name,
		State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: exitCode}},
	}}
	return &pod
}
