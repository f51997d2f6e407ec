// Package loop is the scheduler of one run. It knows nothing of Kubernetes.
//
// A run lives in a testing/synctest bubble, where time is virtual. A [Move] is
// something that the scheduler can do. The loop waits until every goroutine is
// idle, takes in the new moves in an order that depends only on what they are, and
// makes the first that is not held. When there is none, time jumps.
//
// All the state of a run belongs to the scheduler's goroutine. Other goroutines
// reach it through [Loop.Post] and [Loop.Arrive], or take its place for a moment
// with [Loop.Borrow].
package loop
