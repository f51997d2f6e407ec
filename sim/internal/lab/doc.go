// Package lab makes and judges the runs of a campaign, one at a time.
//
// [Lab.Run] makes a run, judged only by itself. [Lab.Compare] also compares it with the
// undisturbed runs of its steps, which the lab remembers. [Lab.Try] gives the full
// verdict, for which it makes further runs where a failure needs proof, or might hide:
//
//   - A failure that a timer might yet have healed stands only if it outlasts a long wait.
//   - A Do step fails only if faults did more than make it wait.
//   - A state at an earlier Settle that differs from the undisturbed runs' is judged
//     as the end of a run that is cut short there. Probing the run itself would give its
//     operators a resync and a restart that the user never asked for.
//
// Some of the libraries' state is process-wide, so one lab is open in a process at a time.
// The labs of several processes make each undisturbed run once, through their [Commons].
//
// While it is open, it tunes Go's runtime. With the collector left alone, the benchmark's campaign takes 37% longer,
// JobSet's 25% and KubeRay's 29%. With no ballast for the stacks, they take 6%, 7% and 6% longer. docs/performance.md has the method.
package lab
