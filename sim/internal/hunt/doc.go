// Package hunt searches for bugs from sample objects alone.
//
// A hunt is a campaign over many workloads. It first goes through sweeps, each a list
// of things to try once: the changes of each field, the ways to delete a sample, each
// write with each fault. What a run shows can add to a sweep. The sweeps take turns
// by shares of the budget, so a small budget reaches some of each. What is left of
// the budget goes to seeded mixes, and more of it to those that reach new behaviour.
// With no budget of the user's, the mixes end once few of them do.
//
// The engine's checks say that something failed. The hunt decides what that means,
// from what it did to bring it about: a finding, a question for the author, or the
// fair result of its own act. Questions are grouped, and each group is told by the
// story of its first.
//
// The hunt itself makes no run. It sends errands, which a runner does in this process
// or in a worker, and plans on from their results in the order in which it sent them.
// So any number of workers gives one report. A shard does every lifecycle, and its own
// share of the other sweeps.
//
// # Limits
//
// The runs that shrink and tell a failure are not counted against the budget,
// and the last errand may overdraw that by a few.
package hunt
