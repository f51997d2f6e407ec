// Package modelled names the release of Kubernetes that the simulated cluster follows.
package modelled

// These are its minor version, its major and minor version together, and its whole version.
const (
	Minor      = "34"
	Release    = "1." + Minor
	GitVersion = "v" + Release + ".3"
)
