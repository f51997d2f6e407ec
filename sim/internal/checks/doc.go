// Package checks judges a run. Each check is a file: a function of the state at
// rest, or a small tracker that the scheduler feeds. None of them makes a move,
// and none knows which controller it is judging.
package checks
