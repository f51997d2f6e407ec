//go:build javascript

package server_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/server"
)

// hang only ends a test that hangs.
const hang = 5 * time.Minute

// startMirror runs testdata/mirror under all faults, and returns the administrator's client.
func startMirror(t *testing.T, arguments ...string) (*server.Server, typedcorev1.CoreV1Interface) {
	t.Parallel() // Most of the time goes into waiting.
	g, kubeconfig := gomega.NewWithT(t), filepath.Join(t.TempDir(), "operator")
	cluster, err := server.Start(server.Options{Faults: &server.Faults{Names: []string{"all"}, Seed: 1, Kubeconfig: kubeconfig}})
	g.Expect(err).NotTo(gomega.HaveOccurred())
	node := exec.CommandContext(t.Context(), "node", append([]string{"testdata/mirror/mirror.js"}, arguments...)...)
	node.Env, node.Stderr = append(os.Environ(), "KUBECONFIG="+kubeconfig), os.Stderr
	g.Expect(node.Start()).To(gomega.Succeed())
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		if err := node.Wait(); t.Context().Err() == nil {
			t.Errorf("the controller has exited: %v", err)
		}
		_ = cluster.Stop() // so that the test's next request fails
	}()
	t.Cleanup(func() { <-exited })
	return cluster, kubernetes.NewForConfigOrDie(cluster.Config()).CoreV1()
}

func mirrored(name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"mirror": "yes"}}, Data: map[string]string{"a": "old"}}
}

func TestJavaScriptControllerPassesUnderEveryFault(t *testing.T) {
	cluster, api := startMirror(t)
	g, ctx, sources, secrets := gomega.NewWithT(t), t.Context(), api.ConfigMaps("default"), api.Secrets("default")
	for round := 0; !struckByAll(cluster.Report()); round++ {
		name := fmt.Sprint("source-", round)
		value := func() string {
			secret, err := secrets.Get(ctx, name, metav1.GetOptions{})
			g.Expect(client.IgnoreNotFound(err)).To(gomega.Succeed())
			return string(secret.Data["a"])
		}
		g.Expect(sources.Create(ctx, mirrored(name), metav1.CreateOptions{})).NotTo(gomega.BeNil())
		g.Eventually(value, hang, "100ms").Should(gomega.Equal("old"))
		g.Expect(sources.Patch(ctx, name, types.MergePatchType, []byte(`{"data": {"a": "new"}}`), metav1.PatchOptions{})).NotTo(gomega.BeNil())
		g.Eventually(value, hang, "100ms").Should(gomega.Equal("new"))
		g.Expect(sources.Delete(ctx, name, metav1.DeleteOptions{})).To(gomega.Succeed())
		g.Eventually(value, hang, "100ms").Should(gomega.BeEmpty())
	}
	t.Log(cluster.Report())
	g.Expect(cluster.Report().Verdict).To(gomega.Equal(reports.Passed))
}

func struckByAll(report *reports.Report) bool {
	return !slices.ContainsFunc(report.Explored.Faults, func(fault reports.FaultCount) bool { return fault.Fired == 0 })
}

func TestJavaScriptControllerThatStampsTheTimeIsAHotLoop(t *testing.T) {
	cluster, api := startMirror(t, "stamp")
	g := gomega.NewWithT(t)
	g.Expect(api.ConfigMaps("default").Create(t.Context(), mirrored("source"), metav1.CreateOptions{})).NotTo(gomega.BeNil())
	g.Eventually(cluster.Report, hang, "500ms").Should(gomega.HaveField("Findings", gomega.ContainElement(gomega.And(
		gomega.HaveField("Check", "hot-loop"), gomega.HaveField("Message", gomega.ContainSubstring("metadata.annotations"))))))
	t.Log(cluster.Report())
}
