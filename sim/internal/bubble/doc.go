// Package bubble runs a function in a testing/synctest bubble, from a test or
// from a main package, and sees to it that the caller never hangs.
//
// Inside a bubble time is virtual, and moves on only when every goroutine is
// idle. A goroutine that waits for a mutex, a socket, or a channel from outside
// the bubble is not idle, and neither is one that spins. A watchdog outside the
// bubble notices when a run has stopped moving, and says which of these it is.
//
// A slow machine delays a verdict and does not change it. The watchdog goes by the
// states of goroutines, by whether virtual time advances, and by processor time.
// Only a wait for another program, through a socket or a system call, has a limit
// in real time.
package bubble
