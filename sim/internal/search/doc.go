// Package search picks the plans of a campaign, and shrinks those that fail. It knows
// nothing of how a run is made.
//
// A strategy proposes plans. Each is a file, and a line in list.go. What it proposes does
// not depend on how earlier plans went, so workers can make them in any order.
//
// Shrinking removes steps and departures while the run still fails in the same way and
// for the same reason. It is bounded by attempts and never by time, so one failure
// always shrinks to the same story, with or without [Helpers].
package search
