// Package suites is the command's side of `reconsim envtest`. It builds a project's
// tests with the simulator in place of envtest's programs, and runs go test.
//
// The other side, which lives in the test binaries, is sim/internal/suite.
package suites
