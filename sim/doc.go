// Package sim runs Kubernetes controllers, unmodified, against a simulated
// cluster, through seeded schedules of lag, watch drops, API errors and crashes.
//
// There are three ideas to learn. An [Operator] is the process under test. A
// [Step] is one action of the user. [Test] makes many runs of the steps, each
// under its own seed, checks that the cluster converges, and prints the smallest
// story in which it does not. [Explore] does the same and returns the report;
// [Check] does it for generated workloads.
//
// # Time and rest
//
// Each run has a virtual clock, so timers, backoff and RequeueAfter take no real
// time. The cluster is at rest when no fault is active, every informer has
// caught up, no reconcile is in flight or due to be retried, and for five
// minutes nothing has changed but what a timer changes again and again.
// [Settle] waits for that, and then runs the checks.
//
// # Limits
//
// A process makes one run at a time; parallel tests take turns. Whatever an
// operator waits for must be made inside the run: in its setup or in
// [Config.BeforeRun]. Under plain `go test`, a seed repeats exactly unless the
// operator depends on map order or on racing goroutines. `reconsim test` removes
// that limit.
package sim
