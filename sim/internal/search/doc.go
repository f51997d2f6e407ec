// Package search picks the plans of a campaign, and shrinks those that fail. It knows
// nothing of how a run is made.
//
// A [Strategy] proposes plans, and learns from how they went. Each is a file. A
// campaign follows a list of them, one after the other.
//
// Shrinking removes steps and departures while the run still fails in the same way and
// for the same reason. It is bounded by attempts and never by time, so one failure
// always shrinks to the same story.
package search
