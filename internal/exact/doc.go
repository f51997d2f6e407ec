// Package exact builds programs in exact mode.
//
// Exact mode is a build overlay: copies of a few files of the user's own Go
// runtime, edited so that inside a run everything that Go leaves to chance is
// a function of the seed. The copies are made in the user's cache folder.
// GOROOT is only read, and the overlay is the only flag that a build needs.
// Package seeded is the other half, through which a run gives the runtime its
// seed. The overlay also has the points of package hook, which do nothing until
// they are set, so that every use of it shares one build cache.
//
// The edits are found by their text, not by a version number. If any of them
// does not fit, or the result does not compile, none is used.
//
// Outside a run the edited runtime differs from the stock one mainly in that
// hash keys and map seeds are fixed, so that a map made before a run has a known
// layout in it. A range still starts at a random place, but such a program has
// no defence against keys chosen to collide, and is meant for tests only.
package exact
