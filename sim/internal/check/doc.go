// Package check judges runs. It knows nothing of the scheduler.
//
// Each check is a file with one [Check] in it, and a line in the list in list.go. A
// check observes, and never steers a run: it is shown facts and states, and returns
// failures. It may compare a finished run with others, which it asks a [Lab] for.
//
// A [Failure] is one of three things. A finding is wrong for any reasonable author,
// and ends its run. A question is a bug in one operator and the design of another. A
// warning is about something doubtful or wasteful.
//
// The undisturbed runs of some steps are their [Baseline], and what those have in
// common is a [Yardstick].
package check
