package lab

import (
	"reflect"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/rest"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

func TestARunIsBorrowedAsItWasLent(t *testing.T) {
	steps := []*step.Step{{Verb: step.Do}, {Verb: step.Settle, Index: 1}, {Verb: step.Do, Index: 2}}
	ref := trace.Ref{Group: "example.com", Kind: "Widget", Namespace: "default", Name: "w"}
	states := state.Snapshot{{Ref: ref, Owner: ref, Generated: true, Fields: state.Fields{
		"spec": state.Fields{"count": int64(1), "ratio": 1.0, "text": "\xff", "items": []any{nil, true, int64(-1 << 62), state.Fields{"a": ""}}},
	}}}
	o := &check.Outcome{
		Plan: plan.Of(steps, 1).Reference(2), Rests: []check.Rest{{Step: steps[1], State: states}}, End: &check.Rest{State: states},
		Points: []schedule.Visit{{Point: schedule.Point{Class: schedule.Write, Name: "update"}, Nth: 1}},
		Tally: check.Tally{
			Created: []trace.Ref{ref}, Behind: []trace.Ref{ref}, Vanished: []trace.Ref{ref}, Outdated: []trace.Ref{ref}, Locks: []trace.Ref{ref}, Dips: []check.Dip{{Service: ref, Usual: 3}},
			Deletes: []check.Delete{{Object: ref, OwnerAlive: true}}, Heartbeats: rest.Heartbeats{{Kind: "Widget", Path: "status.seen"}: true}, Waiters: []int{2}, FarTimer: true,
		},
	}
	g := NewWithT(t)
	var unlent []string
	for _, field := range reflect.VisibleFields(reflect.TypeOf(*o)) {
		if reflect.ValueOf(*o).FieldByIndex(field.Index).IsZero() {
			unlent = append(unlent, field.Name)
		}
	}
	g.Expect(unlent).To(ConsistOf(
		"Failure", "Err", "Unfinished", "Questions", "Warnings", "Step", "Trace", "History", "Actions",
		"Enabled", "Fired", "Intrusions", "Unhooked", "Remarks", "Outlasted", "Rested", "Converge",
	), "if a check reads a new field of an undisturbed run, that belongs in the tally")
	g.Expect(unpack(pack(o), steps)).To(Equal(o))
	o.Failure = &check.Failure{}
	g.Expect(pack(o)).To(BeNil())
}
