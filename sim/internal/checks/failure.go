package checks

import (
	"regexp"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A Name is that of a check.
type Name string

// The checks.
const (
	Converged      Name = "converged"
	Invariant      Name = "invariant"
	HotLoop        Name = "hot-loop"
	ErrorLoop      Name = "error-loop"
	StuckReconcile Name = "stuck-reconcile"
	StuckDeletion  Name = "stuck-deletion"
	MissedWakeup   Name = "missed-wakeup"
	Divergence     Name = "divergence"
	WrongDelete    Name = "wrong-delete"
	Panic          Name = "panic"
	CacheMutation  Name = "cache-mutation"
	Forbidden      Name = "forbidden"
)

// The warnings that belong to no check.
const (
	NoOpWrite     Name = "no-op-write"
	SurplusCreate Name = "surplus-create"
	IdleFault     Name = "idle-fault"
	EarlyExit     Name = "early-exit"
)

// All returns every check.
func All() []Name {
	return []Name{
		Converged, Invariant, HotLoop, ErrorLoop, StuckReconcile, StuckDeletion,
		MissedWakeup, Divergence, WrongDelete, Panic, CacheMutation, Forbidden,
	}
}

// Habits returns the warnings that belong to no check.
func Habits() []Name { return []Name{NoOpWrite, SurplusCreate, IdleFault, EarlyExit} }

// A Failure is a check that did not hold.
type Failure struct {
	Check Name
	// Cause is the same for equal failures of the check. It holds nothing that
	// depends on the seed.
	Cause   string
	Message string
	// Object and Field are what the failure is about, where that is known.
	Object trace.Ref
	Field  string
	// Version is that of the change that was wrong, where the run went on after it.
	Version uint64
	Diff    string
	Stack   string
	// Warning is set for what is doubtful or wasteful, but not wrong.
	Warning bool
	// OfUser is set if a condition or step of the user's failed.
	OfUser bool
	// ValuesOnly is set for a divergence in which nothing is missing or extra.
	ValuesOnly bool
}

// Key is shared by equal failures.
func (f *Failure) Key() string { return string(f.Check) + ": " + f.Cause }

var variable = regexp.MustCompile(`-[bcdfghjklmnpqrstvwxz2456789]{5,10}\b|[0-9a-f-]{36}|\d+`)

// Gist returns text less its numbers and generated names.
func Gist(text string) string { return variable.ReplaceAllString(text, "#") }

// list joins a few words as a sentence does.
func list(words []string) string {
	const most = 3
	switch n := len(words); {
	case n <= 1:
		return strings.Join(words, "")
	case n > most:
		return strings.Join(words[:most], ", ") + " and others"
	default:
		return strings.Join(words[:n-1], ", ") + " and " + words[n-1]
	}
}
