//go:build conformance

package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/onsi/gomega"

	"github.com/reconsim/reconsim/fixtures/controlplane"
)

func TestServeAsTheManualShowsIt(t *testing.T) {
	g, folder := gomega.NewWithT(t), t.TempDir()
	manual, err := os.ReadFile("../../docs/serve.md")
	g.Expect(err).NotTo(gomega.HaveOccurred())
	kubectl, err := controlplane.Binary("kubectl")
	g.Expect(err).NotTo(gomega.HaveOccurred())
	g.Expect(os.CopyFS(filepath.Join(folder, "config/crd/bases"), os.DirFS("../../fixtures/apis/crds"))).To(gomega.Succeed())
	g.Expect(exec.Command("go", "build", "-o", folder, ".").CombinedOutput()).To(gomega.BeEmpty())

	// The last line makes the server's exit code, after the manual's kill, that of the script.
	script := string(regexp.MustCompile("(?s)```sh\n(.*?)```").FindSubmatch(manual)[1]) + "wait $!\n"
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, "sh", "-c", script)
	shell.Dir, shell.WaitDelay = folder, time.Second
	shell.Env = []string{"HOME=" + folder, "PATH=" + folder + ":" + filepath.Dir(kubectl) + ":" + os.Getenv("PATH")}
	g.Expect(shell.CombinedOutput()).To(gomega.ContainSubstring(`deployment "web" successfully rolled out`))
	g.Expect(filepath.Join(folder, "sim.kubeconfig")).NotTo(gomega.BeAnExistingFile())
}
