//go:build unix

package suites

import (
	"os/exec"
	"syscall"
)

// interruptAll has the end of its context interrupt go test and all that it has started.
// Go test passes no signal on, and SIGTERM would kill it before its tests have finished.
func interruptAll(goTest *exec.Cmd) {
	goTest.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	goTest.Cancel = func() error { return syscall.Kill(-goTest.Process.Pid, syscall.SIGINT) }
}
