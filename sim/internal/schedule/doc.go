// Package schedule decides how a run departs from the plain schedule.
//
// The plain schedule has no faults, keeps every cache fresh, and does all other
// work in the order in which it came up. Each move that becomes possible is a
// [Point], named by what it is about rather than by its position. At each point
// a [Schedule] may order departures: a delay, a fault, or the user's next step.
//
// A run is therefore its steps and a list of [Departure] values. [Seeded] draws
// that list from a seed, and [Scripted] follows a given one. That is how runs are
// replayed and shrunk: a departure still finds its point when others are gone.
// The names of points are part of the format of replay files.
//
// The package knows nothing of Kubernetes, knows a fault only by its [Odds], and
// does not carry departures out.
package schedule
