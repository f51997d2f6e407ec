// Package campaign turns the runs of a lab into a report.
//
// It first makes the undisturbed runs, which are the yardstick for the others and
// always have the same seeds. Then it tries the plans of the search. The first run that
// fails in some way is replayed, shrunk and told as a story. Later ones that fail in
// the same way are only counted.
package campaign
