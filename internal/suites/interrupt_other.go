//go:build !unix

package suites

import "os/exec"

// interruptAll leaves that to the console, which interrupts every process.
func interruptAll(goTest *exec.Cmd) { goTest.Cancel = nil }
