//go:build !unix

package exact

import (
	"os"
	"os/exec"
	"os/signal"
)

// Become runs cmd on this process's console and exits with its code. It
// returns only if cmd cannot start.
func Become(cmd *exec.Cmd) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // the console interrupts cmd too, which decides when to end
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	os.Exit(cmd.ProcessState.ExitCode())
	return nil
}
