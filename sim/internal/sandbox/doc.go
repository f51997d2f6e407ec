// Package sandbox keeps a program that runs inside this process from the real world.
//
// A [Box] is one start of the program. Its goroutines have their own environment,
// files, signals and network, and cannot start a program. What they cannot have
// is refused with an error, and the box's owner is told.
//
// It guards against accidents and is no security boundary: it works through the
// points of package hook, which cgo and direct system calls do not reach.
//
// The package imports only the standard library, so that it is at work before
// the program's own packages are initialised.
package sandbox
