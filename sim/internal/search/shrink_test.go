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
		if got := Shrink(fails, fails.Run(p).Failure).Run.Plan; !reflect.DeepEqual(got, needs) {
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
	if got := Shrink(fails, fails.Run(plan.Plan{Steps: steps}).Failure).Run.Plan.Steps; indexes(got) != "0 1 3 " {
		t.Errorf("the steps %sare left", indexes(got))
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
	Shrink(fails, fails.Run(p).Failure)
	for attempt, times := range made {
		if times > 1 {
			t.Errorf("%s was tried %d times", attempt, times)
		}
	}
}
