// Package scenarios runs scenario files: campaigns of package sim, written in YAML.
//
// A scenario names its operators, and the program that runs it supplies them in a
// [sim.Config]. [Test] does so from `go test`, and [Main] from a program of your own,
// which then has the command line of `reconsim run`. A file adds to that configuration:
// its CRDs, invariants and ignore rules join those of the program, while its runs, seed
// and faults replace them.
//
// Every file is read and checked before the first run, and a mistake is reported with its
// file, line and column. The format is described in docs/scenarios.md and, for editors,
// in scenario.schema.json.
package scenarios
