// Package hook lets the simulator stand between a program and its operating system.
//
// Exact mode's overlay gives the standard library a few points at which it asks
// a table for a function, and patched libraries ask the same table. This package
// fills the table. A function is called on the goroutine that reached its point,
// and can leave the call to the original, as its point says.
//
// A [Tag] tells which simulated process a goroutine belongs to.
//
// On stock Go, setting a point has no effect and no goroutine has a tag. Code that
// makes its own system calls, through cgo or package syscall, reaches no point.
package hook
