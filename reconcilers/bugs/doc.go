// Package bugs holds bugs from public reports, each as a small ordinary
// controller beside its fix.
//
// A file holds one bug. Its function starts the controller as the [Variant] that
// it is given, and its comment credits the report. The controllers reduce each
// report to its mechanism: they are model-written, share no code with the
// projects named, and were not run against them. Most manage the sample Widget
// kind, so only one of them may run in a cluster.
package bugs

// A Variant picks a controller's behaviour.
type Variant string

// The two variants of every controller.
const (
	Buggy Variant = "buggy"
	Fixed Variant = "fixed"
)
