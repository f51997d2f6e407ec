package search

import (
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/plan"
)

// Each attempt of the shrinker depends on how the earlier ones went, but most are in vain. So helpers make those
// that would come next if the one in hand is. The shrinker passes over any that they found in vain, and makes
// the others itself, so it comes to the same result with any number of them.

// Helpers make attempts in other processes.
type Helpers interface {
	// Count is the most attempts that are worth offering at a time.
	Count() int
	// Offer withdraws all earlier attempts, and hands these over.
	Offer(wanted *check.Failure, attempts []Attempt)
	// InVain reports whether a helper has made the next of those, and it did not fail as wanted.
	InVain() bool
	// Needless reports whether another's story of the same failure will be told in place of this one.
	Needless() bool
}

// An Attempt is a run of the shrinker's.
type Attempt struct {
	Plan  plan.Plan
	Depth Depth
}

// A Depth is how thoroughly a run is judged.
type Depth uint8

const (
	byItself Depth = iota
	byComparison
	inFull
)

// Make makes the run.
func (a Attempt) Make(lab Lab) *check.Outcome {
	return []func(plan.Plan) *check.Outcome{byItself: lab.Run, byComparison: lab.Compare, inFull: lab.Try}[a.Depth](a.Plan)
}

// foreseen is how many attempts are worked out at a time, since that goes through all earlier ones again.
const foreseen = 16

// A team makes the attempts of one shrinker with helpers.
type team struct {
	*shrinker
	lab     Lab
	helpers Helpers
	// past holds what each attempt so far has shown.
	past []*check.Failure
	// next holds those that follow while all are in vain, and offered counts the first of them that helpers have.
	next    []Attempt
	offered int
	// needless is set once the shrinker has been told to stop, which could not be foreseen.
	needless bool
}

func (t *team) try(a Attempt) (found *check.Failure) {
	if t.needless {
		return nil
	}
	if t.offered == 0 && len(t.next) <= t.helpers.Count() {
		t.next = t.foresee()
	}
	t.next = t.next[1:]
	if t.offered == 0 {
		t.offered = min(t.helpers.Count(), len(t.next))
		t.helpers.Offer(t.first, t.next[:t.offered])
		found = a.Make(t.lab).Find(t.first)
	} else if t.offered--; !t.helpers.InVain() {
		found = a.Make(t.lab).Find(t.first)
	}
	if t.past = append(t.past, found); found != nil {
		t.next, t.offered = nil, 0
	}
	if t.needless = t.helpers.Needless(); t.needless {
		t.budget = 0
	}
	return found
}

// foresee shrinks anew with no run. It returns the attempt in hand, and those that follow while all are in vain.
func (t *team) foresee() (next []Attempt) {
	past, dry := t.past, newShrinker(t.first, t.depth)
	dry.shrink(func(a Attempt) (found *check.Failure) {
		if len(past) > 0 {
			found, past = past[0], past[1:]
		} else if next = append(next, a); len(next) == foreseen {
			dry.budget = 0
		}
		return found
	})
	return next[:min(len(next), foreseen)]
}
