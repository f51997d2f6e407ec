// Package early puts a suite's process in a bubble before any package that keeps a
// channel, a timer or a reading of the clock is initialised.
//
// Go initialises a package as soon as its imports are, in the order of their paths.
// So this one must import nothing that needs more than package time does.
package early

import (
	"runtime"
	"syscall"
	"time"
)

// Role is the variable that tells a process of a campaign what it is. A run has the
// time at which it begins there, and the process that directs the runs has Director.
const (
	Role     = "RECONSIM_ENVTEST_ROLE"
	Director = "director"
)

// Joined reports whether the process is in a bubble.
var Joined = join()

func join() bool {
	exact, ok := any(new(runtime.Frames)).(interface{ ReconsimJoin(int64, []string) })
	role, _ := syscall.Getenv(Role)
	if !ok || role == Director {
		return false
	}
	begin, err := time.Parse(time.RFC3339, role)
	if err != nil {
		begin = time.Now()
	}
	exact.ReconsimJoin(begin.UnixNano(), nil)
	return true
}
