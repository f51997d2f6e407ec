// Package engine makes one run: it is the scheduler.
//
// A run lives in a bubble, where time is virtual. Everything that an operator
// asks of the world parks as a move: a request, the start of a reconcile. So do
// watch events, handlers' notifications and the built-in controllers' work. The
// scheduler waits until every goroutine is idle, admits the new moves in an order
// that depends only on what they are, asks the schedule for departures, and makes
// the first move that is not held. When there is none, time jumps.
//
// All the state of a run belongs to the scheduler's goroutine. Others reach it
// only by posting to its inbox.
package engine
