// Package builtin holds the cluster's own controllers: the garbage collector, the workload
// controllers, the scheduler, the kubelet and the rest of [Names]. Those of [OptionalNames] run only
// when a [Config] enables them.
//
// # Model
//
// Each controller is an [Actor] with a queue of keys. Nothing here starts a goroutine or a timer:
// the caller forwards every stored change to [Set.Observe], picks an actor that has work, and calls
// its Sync, which handles one key. [Set.NextWake] says when time alone will bring more work.
//
// The actors share one cache, which is brought up to date before each sync and stands still during
// it. They therefore never act on stale data, and need none of the real controllers' expectations.
// They write through the server's admission and validation, and retry a refused write with backoff.
//
// # Limits
//
// The controllers follow Kubernetes 1.34. They record no Events. Where a real cluster is free to
// choose, as with a Pod's node, they choose so that the end state does not depend on the order of
// moves. docs/builtins.md lists what each leaves out.
package builtin
