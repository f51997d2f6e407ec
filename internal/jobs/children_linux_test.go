package jobs

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

// The habit starts a server in a group of its own, as envtest does, and prints its number. With the task 1 the worker then dies.
func init() {
	habits["starts a server"] = func(_ context.Context, n int) {
		server := exec.Command("sleep", "60")
		server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		if server.Start() == nil {
			fmt.Println(server.Process.Pid)
		}
		if n == 1 {
			os.Exit(1)
		}
	}
}

func TestWhatAWorkerStartsEndsWithIt(t *testing.T) {
	for task := range 2 {
		g := NewWithT(t)
		pool, printed := poolOf(t.Context(), t, "worker")
		_, _ = do(pool, "starts a server", task, nil)
		slot := Job{Pool: pool}.Take(t.Context())
		slot.Replace()
		slot.Release()
		server := strings.TrimSpace(string(printed.Contents()))
		g.Expect(server).To(MatchRegexp(`^\d+$`))
		g.Eventually(func() []byte {
			command, _ := os.ReadFile("/proc/" + server + "/cmdline") // It is empty until init has heard of the end.
			return command
		}, "10s").Should(BeEmpty())
	}
}
