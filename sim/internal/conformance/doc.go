// Package conformance holds the tests in which a real kube-apiserver judges the simulated one.
// They carry the build tag "conformance"; `make conformance` installs the server and runs them.
//
// Each test sends the same requests to both servers and compares the answers and the watch
// events. The objects come from testdata/subjects, a file for each subject: a valid base object
// and edits to it, valid and invalid. What may differ is listed, with reasons, in masks_test.go.
//
// For a longer search, with other seeds:
//
//	go test -tags conformance ./sim/internal/conformance -v -run Sequences -seed 2 -sequences 40
//
// With -survey a difference ends only its own sequence, and is reported once, without shrinking.
package conformance
