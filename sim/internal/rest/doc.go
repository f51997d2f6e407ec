// Package rest decides when a cluster is at rest, and says why it is not.
//
// A [Tracker] is told what happens in a run. The cluster is at rest when no move can
// be made and no source has work pending. Each source is a file here and a line in
// the list in sources.go. It gives its reason in words, and holds the constants
// that it needs.
//
// Some work never ends: a heartbeat, a retry that always fails, a loop that feeds
// itself, a reconcile that never returns. The tracker stops waiting for such work,
// and tells of it as a fact. Whether that is a finding is no business of its own.
//
// The terms:
//
//   - A disturbance is a step or a fault. It gives the operators new work.
//   - Progress is a change to an object that a timer is not making for ever.
//   - The quiet period is how long there must have been neither.
//   - The cluster is calm when there has been no progress for two seconds.
//   - Work is timed if a timer of the operator, such as a RequeueAfter, began it.
//   - A burst is a stretch of work with no disturbance and no idle moment in it.
package rest
