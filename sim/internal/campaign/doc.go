// Package campaign makes many runs of the same steps, and turns what they show
// into a report.
//
// It first makes the undisturbed runs, which are the yardstick for the others and
// always have the same seeds. Then it makes one run for each seed. The first run
// that fails in some way is replayed, shrunk and told as a story; later ones that
// fail in the same way are only counted. What a seed yields depends on no other
// seed, so a campaign may be split among processes.
package campaign
