//go:build unix

package jobs

import (
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// ownSession has a worker lead a session, by which all that it starts can be found. A process
// group would not do, since envtest gives etcd and kube-apiserver groups of their own.
var ownSession = &syscall.SysProcAttr{Setsid: true}

// endChildren kills what a worker has started and left running. It knows of them only where there is a /proc.
func endChildren(worker int) {
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		if pid, err := strconv.Atoi(process.Name()); err == nil && pid != worker {
			if session, err := unix.Getsid(pid); err == nil && session == worker {
				_ = unix.Kill(pid, unix.SIGKILL) // It may have just ended.
			}
		}
	}
}
