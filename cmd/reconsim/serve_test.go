package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
)

func runServe(ctx context.Context, arguments ...string) error {
	command := newServeCommand()
	command.SetArgs(arguments)
	command.SetOut(io.Discard)
	command.SetErr(io.Discard)
	return command.ExecuteContext(ctx)
}

func TestServeRunsUntilInterrupted(t *testing.T) {
	g, kubeconfig := gomega.NewWithT(t), filepath.Join(t.TempDir(), "kubeconfig")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	stopped := make(chan error, 1)
	go func() {
		stopped <- runServe(ctx, "--kubeconfig", kubeconfig, "--crds", "../../fixtures/apis/crds", "--builtins", "none")
	}()

	g.Eventually(kubeconfig, time.Minute).Should(gomega.BeARegularFile())
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	g.Expect(err).NotTo(gomega.HaveOccurred())
	clients := kubernetes.NewForConfigOrDie(config)
	g.Expect(clients.Discovery().ServerResourcesForGroupVersion("example.com/v1")).NotTo(gomega.BeNil())
	g.Expect(clients.CoreV1().Nodes().List(ctx, metav1.ListOptions{})).To(gomega.HaveField("Items", gomega.BeEmpty()))

	interrupt()
	g.Expect(<-stopped).To(gomega.Succeed())
	g.Expect(os.ReadDir(filepath.Dir(kubeconfig))).To(gomega.BeEmpty())
}

func TestServeRefusesBadArguments(t *testing.T) {
	folder := t.TempDir()
	kubeconfig := "--kubeconfig=" + filepath.Join(folder, "kubeconfig")
	for want, arguments := range map[string][]string{
		"--kubeconfig must name":      {"--builtins=none"},
		`no controller "deployments"`: {kubeconfig, "--builtins=deployments"},
		"missing":                     {kubeconfig, "--crds=missing"},
		"is not a regular file":       {"--kubeconfig", folder},
		"choose another port":         {kubeconfig, "--port=70000"},
	} {
		gomega.NewWithT(t).Expect(runServe(t.Context(), arguments...)).To(gomega.MatchError(gomega.ContainSubstring(want)))
	}
}
