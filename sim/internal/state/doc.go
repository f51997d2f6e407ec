// Package state compares objects, and whole end states, by what counts in them.
//
// A [Ledger] follows the objects of a run, and a [Snapshot] is what it holds at
// the end, less all that never counts: times, generations, UIDs, managedFields,
// rollout history, the order of lists other than command lines, and what the built-in
// controllers derive from other objects. A [Consensus] is what the snapshots of
// several runs agree on. What differs among them is masked.
package state
