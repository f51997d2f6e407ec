// Package plan turns scenario files and replay files into campaigns of package sim.
//
// All that can be checked without a run is checked here, so that a mistake in the last
// file is reported, with its place, before the first file has run.
package plan
