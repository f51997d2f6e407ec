package check

import (
	"fmt"
	"time"

	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A Failure is a check that did not hold.
type Failure struct {
	Check Name
	// Cause is the same for equal failures of the check. It holds nothing that depends on the seed.
	Cause string
	// Reason, if set, tells apart equal failures that have different roots. Shrinking keeps to it.
	Reason  string
	Message string
	// Object and Field are what the failure is about, where that is known.
	Object trace.Ref
	Field  string
	Diff   string
	Stack  string
	// Driver is the workload whose rewriting keeps a loop going, if Object only follows.
	Driver trace.Ref
	// Difference is the one that the message names, if it compares two states.
	Difference state.Difference
	// Grantor is an account whose program does not run, and may allow a forbidden request in a real cluster.
	Grantor string

	// Run is the one that shows the failure. Its story ends after the change with that
	// Version, or after that many Entries, if either is set.
	Run     *Outcome
	Version uint64
	Entries int
	// At is the time of a failure that consists in nothing happening until then.
	At time.Duration
	// Shown holds the versions of changes that the story needs, though they are not to the object.
	Shown []uint64

	Warning, Question bool
	// OfUser is set if a condition or a step of the user's failed.
	OfUser bool
	// Compared is set if it takes undisturbed runs to see the failure.
	Compared bool
	// MayHeal is set if a timer that cannot be seen might yet have put it right.
	MayHeal bool
	// TooLate is set for an edit whose object had been deleted, as one with a time to live is after a long fault.
	TooLate bool
}

// Key is shared by equal failures.
func (f *Failure) Key() string { return string(f.Check) + ": " + f.Cause }

// Like reports whether another failure is the same, and has the same root.
func (f *Failure) Like(other *Failure) bool {
	return other != nil && f.Key() == other.Key() && f.Reason == other.Reason
}

// Excused returns the failure as a warning, with why it is no more than that.
func (f *Failure) Excused(why string) *Failure {
	warning := *f
	warning.Warning, warning.Question, warning.Message = true, false, f.Message+"; "+why
	return &warning
}

// OfStep returns the failure of one of the user's steps.
func OfStep(s *step.Step, message string) *Failure {
	return &Failure{Check: Converged, Cause: fmt.Sprintf("step %d", s.Index+1), Reason: phrase.Gist(message), Message: message, OfUser: true}
}
