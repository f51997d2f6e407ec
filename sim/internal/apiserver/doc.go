// Package apiserver is a Kubernetes 1.34 API server as a state machine.
//
// A [Server] does nothing of its own accord, and waits for nothing but a webhook. [Server.Serve] answers
// one parsed request, and a [Watch] gives its next event when asked, so the caller decides when
// anything happens. Given a seed, a clock and the same calls, it gives the same answers. It knows
// nothing of faults. A request says who makes it, and package rbac decides whether they may.
//
// Stored objects are immutable. A write goes through the real server's stages in the real order:
//
//	decode and default, managedFields, mutating admission, the kind's own preparation,
//	validation, validating admission, conversion to the storage version, commit
//
// Only the commit holds a lock. A write that another one overtook starts again, so webhooks are
// free to call the server. The built-in kinds' own rules are in package kinds, and those of
// custom kinds in package crd.
//
// Metadata that an update leaves alone is not validated again. Without that shortcut, the benchmark's
// campaign takes 4% longer, JobSet's 3% and KubeRay's 1%. docs/performance.md has the method.
//
// What is not modelled is refused with status 501 and a message that names it.
package apiserver
