// Package engine makes one run of a plan.
//
// It only puts the parts together. The loop makes the moves of a world, an injector
// carries out the schedule's departures, a tracker says when the cluster is at rest,
// and the checks are shown what happens. What is the engine's own is the user's side:
// each kind of step is a file here and a line in the list in verbs.go. After the
// last step it runs the operators' timers, takes the end state, and makes the probes.
package engine
