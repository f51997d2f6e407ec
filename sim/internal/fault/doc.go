// Package fault holds what can go wrong in a run. It knows nothing of checks.
//
// Each fault is a file with one [Fault] in it, and a line in the list in list.go.
// Every fault is something that a real cluster does.
//
// An [Injector] carries the faults of one run out. It is shown each move that the
// world offers, and asks the schedule for departures there. It also keeps the faults
// that steps have placed by hand, until the next Settle withdraws them.
package fault
