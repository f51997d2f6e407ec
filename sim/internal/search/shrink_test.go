package search

import (
	"flag"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// A rule is a lab in which a plan fails if the rule says so.
type rule func(plan.Plan) bool

func (fails rule) Run(p plan.Plan) *check.Outcome {
	o := &check.Outcome{Plan: p}
	if fails(p) {
		o.Add(&check.Failure{Check: check.ErrorLoop}, nil)
	}
	return o
}

func (fails rule) Compare(p plan.Plan) *check.Outcome { return fails.Run(p) }
func (fails rule) Try(p plan.Plan) *check.Outcome     { return fails.Run(p) }

func numbered(n int) (steps []*step.Step) {
	for i := range n {
		steps = append(steps, &step.Step{Verb: step.Patch, Index: i})
	}
	return steps
}

func TestShrinkingLeavesJustWhatTheFailureNeeds(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		p := plan.Plan{Steps: numbered(rapid.IntRange(1, 8).Draw(t, "steps"))}
		for i, kind := range rapid.SliceOfN(rapid.SampledFrom([]schedule.Type{"lag", "conflict", "delay"}), 1, 12).Draw(t, "departures") {
			p.Departures = append(p.Departures, schedule.Departure{Type: kind, At: fmt.Sprint("move ", i)})
		}
		needs := plan.Plan{Steps: []*step.Step{rapid.SampledFrom(p.Steps).Draw(t, "step")}, Departures: []schedule.Departure{rapid.SampledFrom(p.Departures).Draw(t, "fault")}}
		fails := rule(func(p plan.Plan) bool {
			return slices.Contains(p.Steps, needs.Steps[0]) && slices.Contains(p.Departures, needs.Departures[0])
		})
		if got := Shrink(fails, nil, fails.Run(p).Failure).Run.Plan; !reflect.DeepEqual(got, needs) {
			t.Fatalf("got %+v, want %+v", got, needs)
		}
	})
}

func TestShrinkingDoesNotBreakWhatWorked(t *testing.T) {
	steps := numbered(4)
	makeSecret, useSecret, deleteSecret := steps[0], steps[1], steps[3]
	fails := rule(func(p plan.Plan) bool {
		return slices.Contains(p.Steps, useSecret) && (!slices.Contains(p.Steps, makeSecret) || slices.Contains(p.Steps, deleteSecret))
	})
	if got := Shrink(fails, nil, fails.Run(plan.Plan{Steps: steps}).Failure).Run.Plan.Steps; indexes(got) != "0 1 3 " {
		t.Errorf("the steps %sare left", indexes(got))
	}
}

// asserting is a lab in which the rule is a condition of the user's.
type asserting struct{ rule }

func (a asserting) Run(p plan.Plan) *check.Outcome {
	o := &check.Outcome{Plan: p}
	if a.rule(p) {
		o.Add(&check.Failure{Check: check.Converged, OfUser: true}, nil)
	}
	return o
}

func (a asserting) Try(p plan.Plan) *check.Outcome { return a.Run(p) }

func TestShrinkingKeepsTheWaitThatAnAssertionRestsOn(t *testing.T) {
	p := plan.Plan{Steps: numbered(3), Departures: []schedule.Departure{{Type: "lag", At: "a"}}}
	wait := p.Steps[1]
	wait.Verb = step.Settle
	lab := asserting{func(q plan.Plan) bool {
		hurries := !slices.Contains(q.Steps, wait) && q.Timing.Pace != schedule.AtRest
		return slices.Contains(q.Steps, p.Steps[0]) && slices.Contains(q.Steps, p.Steps[2]) && (hurries || len(q.Departures) > 0)
	}}
	if got := Shrink(lab, nil, lab.Run(p).Failure).Run.Plan; !reflect.DeepEqual(got, p) {
		t.Errorf("the steps %sare left, with %v", indexes(got.Steps), got.Departures)
	}
}

func TestShrinkingMakesNoRunInVainTwice(t *testing.T) {
	p := plan.Plan{Steps: numbered(3), Departures: []schedule.Departure{{Type: "lag", At: "a"}, {Type: "conflict", At: "b"}}}
	made := map[string]int{}
	fails := rule(func(q plan.Plan) bool {
		failed := slices.Contains(q.Steps, p.Steps[1]) && slices.Contains(q.Departures, p.Departures[1])
		if !failed && q.Timing.Pace == "" {
			made[fmt.Sprint(indexes(q.Steps), q.Departures)]++
		}
		return failed
	})
	Shrink(fails, nil, fails.Run(p).Failure)
	for attempt, times := range made {
		if times > 1 {
			t.Errorf("%s was tried %d times", attempt, times)
		}
	}
}

// helpers make the attempts that they are offered, unless they are busy.
type helpers struct {
	rule
	count   int
	busy    func() bool
	offered []Attempt
	spared  int
}

func (h *helpers) Count() int                                 { return h.count }
func (h *helpers) Needless() bool                             { return h.count == 0 }
func (h *helpers) Offer(_ *check.Failure, attempts []Attempt) { h.offered = attempts }

func (h *helpers) InVain() bool {
	a := h.offered[0]
	if h.offered = h.offered[1:]; h.busy() || a.Make(h.rule).Failure != nil {
		return false
	}
	h.spared++
	return true
}

// counting returns the rule, and the number of runs that it has judged.
func (fails rule) counting() (rule, *int) {
	runs := new(int)
	return func(p plan.Plan) bool { *runs++; return fails(p) }, runs
}

func TestHelpersSpareRunsAndChangeNothingElse(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	spared := 0
	rapid.Check(t, func(t *rapid.T) {
		p := plan.Plan{Steps: numbered(rapid.IntRange(1, 8).Draw(t, "steps"))}
		for i := range rapid.IntRange(1, 20).Draw(t, "departures") {
			p.Departures = append(p.Departures, schedule.Departure{Type: []schedule.Type{"lag", "conflict"}[i%2], At: fmt.Sprint("move ", i), Nth: i % 3})
		}
		salt, odds := rapid.Uint64().Draw(t, "salt"), rapid.Uint64Range(2, 20).Draw(t, "odds")
		fails := rule(func(q plan.Plan) bool {
			return reflect.DeepEqual(q, p) || schedule.Hash(salt, fmt.Sprint(indexes(q.Steps), q.Departures))%odds == 0
		})
		h := &helpers{rule: fails, count: rapid.IntRange(1, 7).Draw(t, "helpers"), busy: func() bool { return rapid.Bool().Draw(t, "busy") }}
		alone, runsAlone := fails.counting()
		helped, runsHelped := fails.counting()
		want, got := Shrink(alone, nil, fails.Run(p).Failure).Run.Plan, Shrink(helped, h, fails.Run(p).Failure).Run.Plan
		if !reflect.DeepEqual(got, want) || *runsHelped+h.spared != *runsAlone {
			t.Fatalf("got %+v in %d + %d runs, want %+v in %d", got, *runsHelped, h.spared, want, *runsAlone)
		}
		spared += h.spared
	})
	if spared == 0 {
		t.Error("the helpers spared no run")
	}
}

func TestNeedlessShrinkingStops(t *testing.T) {
	p := plan.Plan{Steps: numbered(8), Departures: []schedule.Departure{{Type: "lag", At: "a"}, {Type: "conflict", At: "b"}}}
	fails := rule(func(q plan.Plan) bool { return len(q.Steps) == 8 && len(q.Departures) == 2 })
	counted, runs := fails.counting()
	if Shrink(counted, &helpers{}, fails.Run(p).Failure); *runs != 1 {
		t.Errorf("it made %d runs", *runs)
	}
}
