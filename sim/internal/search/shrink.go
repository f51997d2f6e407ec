package search

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/shrink"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// Shrinking makes about as many moves whatever the length of the run, within these bounds on its runs.
const (
	shrinkMoves                  = 150_000
	fewestAttempts, mostAttempts = 12, 400
)

// A Lab makes and judges runs, each method more thoroughly than the one before.
type Lab interface {
	Run(plan.Plan) *check.Outcome
	Compare(plan.Plan) *check.Outcome
	Try(plan.Plan) *check.Outcome
}

// A shrinker holds the smallest run so far that fails as the first did.
type shrinker struct {
	first, best *check.Failure
	depth       Depth
	// attempt makes a run, and returns its failure if that is like the first.
	attempt func(Attempt) *check.Failure
	budget  shrink.Budget
	// compared holds the lists of steps whose undisturbed runs have been paid for.
	compared map[string]bool
	// inVain holds the plans that did not fail so. Each round comes to many of the last one's again.
	inVain map[string]bool
	// sound counts the first steps that do not fail so without a fault. It is -1 until that is needed.
	sound int
	// failsInAHurry reports whether they all do, if the user does not wait.
	failsInAHurry func() bool
}

// Shrink returns the failure as the smallest run shows it that it can find. It judges
// each attempt only as far as the failure needs, unless the result then fails to stand. helpers may be nil.
func Shrink(lab Lab, helpers Helpers, f *check.Failure) *check.Failure {
	shrinkAt := func(depth Depth) *check.Failure {
		s := newShrinker(f, depth)
		if helpers != nil {
			return s.shrink((&team{shrinker: s, lab: lab, helpers: helpers}).try)
		}
		return s.shrink(func(a Attempt) *check.Failure { return a.Make(lab).Find(f) })
	}
	quickly := byItself
	if f.Compared {
		quickly = byComparison
	}
	if small := shrinkAt(quickly); small == f || lab.Try(small.Run.Plan).Find(f) != nil {
		return small
	}
	return shrinkAt(inFull)
}

func newShrinker(f *check.Failure, depth Depth) *shrinker {
	s := &shrinker{first: f, best: f, depth: depth, compared: map[string]bool{indexes(f.Run.Plan.Steps): true}, inVain: map[string]bool{}, sound: -1}
	s.failsInAHurry = sync.OnceValue(func() bool { return s.failsUnaided(f.Run.Plan.Steps, schedule.AtOnce) })
	s.budget = shrink.Budget(min(max(shrinkMoves/(len(f.Run.Trace)+1), fewestAttempts), mostAttempts))
	return s
}

func (s *shrinker) shrink(attempt func(Attempt) *check.Failure) *check.Failure {
	s.attempt = attempt
	for size := -1; size != s.size() && s.budget > 0; {
		size = s.size()
		s.dropTypes()
		shrink.List(s.plan().Departures, &s.budget, s.failsWith)
		s.dropSteps()
		if size == s.size() {
			s.dropAndShift()
		}
		if size == s.size() {
			s.replaceFaults()
		}
	}
	shrink.Each(s.plan().Departures, &s.budget, fault.Simpler, s.failsWith)
	if p := s.plan(); p.Timing.SlowUpdates {
		p.Timing.SlowUpdates = false
		s.fails(p)
	}
	return s.best
}

func (s *shrinker) plan() plan.Plan { return s.best.Run.Plan }

func (s *shrinker) size() int {
	return len(s.plan().Steps) + len(s.plan().Departures) + s.best.Run.Faults()
}

// dropTypes tries without each type of departure as a whole, since most have nothing to do with the failure.
func (s *shrinker) dropTypes() {
	var present []schedule.Type
	for _, d := range s.plan().Departures {
		if !slices.Contains(present, d.Type) {
			present = append(present, d.Type)
		}
	}
	// The graver faults go first, for a story that needs less to go wrong.
	faults := fault.Types()
	slices.SortStableFunc(present, func(a, b schedule.Type) int { return slices.Index(faults, b) - slices.Index(faults, a) })
	for _, gone := range present {
		p := s.plan().Keeping(func(d schedule.Departure) bool { return d.Type != gone })
		if len(p.Departures) < len(s.plan().Departures) && s.budget.Spend(1) {
			s.fails(p)
		}
	}
}

func (s *shrinker) failsWith(departures []schedule.Departure) bool {
	p := s.plan()
	p.Departures = departures
	return s.fails(p)
}

func (s *shrinker) dropSteps() {
	shrink.List(s.plan().Steps, &s.budget, func(steps []*step.Step) bool {
		p := s.plan()
		p.Steps = steps
		return len(steps) > 0 && s.fails(p)
	})
}

// fails makes a run, and keeps it if it fails in the same way and for the same reason.
func (s *shrinker) fails(p plan.Plan) bool {
	if key := indexes(p.Steps); s.first.Compared && !s.compared[key] {
		s.compared[key] = true
		s.budget.Spend(check.UndisturbedRuns)
	}
	key := fmt.Sprint(indexes(p.Steps), p.Departures, p.Timing, p.Patient, p.Inline, p.Waits)
	if s.inVain[key] {
		return false
	}
	found := s.attempt(Attempt{p, s.depth})
	if s.inVain[key] = found == nil; found == nil || len(p.Steps) < len(s.plan().Steps) && !s.keepsTheCause(p.Steps) {
		return false
	}
	s.best = found
	return true
}

func indexes(steps []*step.Step) string {
	var key strings.Builder
	for _, s := range steps {
		fmt.Fprint(&key, s.Index, " ")
	}
	return key.String()
}
