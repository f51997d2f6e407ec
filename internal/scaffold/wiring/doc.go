// Package wiring lifts an operator's setup out of its main package, so that a
// test can wire the same controllers and webhooks in the same way.
//
// It finds the function that calls NewManager, keeps the statements that use
// the manager, and then whatever those need: variables, helpers and imports.
// Flags take their defaults, an exit becomes a returned error, and the
// kubeconfig becomes the manager's own.
//
// It reads syntax alone and so needs no dependency of the project. The result
// is a starting point for a person: code that reaches outside the cluster is
// copied as it is.
package wiring
