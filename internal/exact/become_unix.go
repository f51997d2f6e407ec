//go:build unix

package exact

import (
	"os/exec"
	"syscall"
)

// Become replaces this process by cmd, whose output, signals and exit code are
// then the caller's to see. It returns only if cmd cannot start.
func Become(cmd *exec.Cmd) error {
	return syscall.Exec(cmd.Path, cmd.Args, cmd.Environ())
}
