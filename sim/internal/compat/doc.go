// Package compat holds every reach into another module's internals: linknames,
// reflection on unexported types, the words of logs and errors, the order in
// which a library calls us, and the layout of stack dumps.
//
// None of that is promised to stay, so [Check] tries it on the versions that the
// program was built with, and names the one that does not fit. A new reach needs
// a probe in probes.go, unless losing it costs only a hint or some speed.
//
// The package knows nothing of the rest of the simulator.
package compat
