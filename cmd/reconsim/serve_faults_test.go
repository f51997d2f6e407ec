package main

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/reconsim/reconsim/reports"
)

func TestServeFaultsHitOnlyTheOperator(t *testing.T) {
	g, folder, out := gomega.NewWithT(t), t.TempDir(), t.TempDir()
	kubeconfig := filepath.Join(folder, "kubeconfig")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	stopped := make(chan error, 1)
	go func() {
		stopped <- runServe(ctx, "--kubeconfig", kubeconfig, "--builtins=none", "--faults=lost-reply", "--seed=1", "--report", out)
	}()
	g.Eventually(kubeconfig, time.Minute).Should(gomega.BeARegularFile())
	creator := func(path string) func() error {
		config, err := clientcmd.BuildConfigFromFlags("", path)
		g.Expect(err).NotTo(gomega.HaveOccurred())
		config.QPS = -1
		configMaps := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("default")
		return func() error {
			_, err := configMaps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "a-"}}, metav1.CreateOptions{})
			return err
		}
	}
	g.Eventually(creator(kubeconfig+".operator"), time.Minute).Should(gomega.HaveOccurred())
	g.Eventually(creator(kubeconfig), time.Minute, 0).MustPassRepeatedly(30).Should(gomega.Succeed())

	interrupt()
	g.Expect(<-stopped).To(gomega.Succeed())
	g.Expect(os.ReadDir(folder)).To(gomega.BeEmpty())
	g.Expect(reports.Read(out)).To(gomega.HaveField("Explored.Faults", gomega.ConsistOf(reports.FaultCount{Name: "lost-reply", Enabled: 1, Fired: 1})))
}

func TestServeRefusesFaultFlagsWithNoEffect(t *testing.T) {
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	for want, arguments := range map[string][]string{
		"need --faults":           {"--seed=1"},
		"can strike in real time": {"--faults=crash"},
		"name another file":       {"--faults=all", "--operator-kubeconfig", kubeconfig},
	} {
		err := runServe(t.Context(), append(arguments, "--kubeconfig", kubeconfig)...)
		gomega.NewWithT(t).Expect(err).To(gomega.MatchError(gomega.ContainSubstring(want)))
	}
}
