package checks

import (
	"maps"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// An Outcome is what a finished run is compared with others by.
type Outcome struct {
	// End is the state after the first EndsAt entries of the trace.
	End     state.Snapshot
	EndsAt  int
	Deletes []Delete
	// Created holds every name that was ever in use.
	Created []trace.Ref
	// Behind holds the objects whose observedGeneration was behind at some rest.
	Behind []trace.Ref
	Paced  Paced
	// Sleepers holds the index of each Do step that let virtual time pass.
	Sleepers []int
	// Drifted is set if a fault changed objects, which the operator may answer by deleting.
	Drifted bool
	// Began is when the run began, and Rested when its last rest did.
	Began, Rested time.Time
	// FarTimer is set if a timer was too far off to be run at the end.
	FarTimer bool
}

// A Yardstick is what the undisturbed runs of some steps have in common.
type Yardstick struct {
	consensus *state.Consensus
	paced     Paced
	behind    map[trace.Ref]bool
	sleepers  []int
	// created counts the runs that used each name.
	created map[trace.Ref]int
	// deleted holds each name that some run deleted, and whether its owner was then alive.
	deleted      map[trace.Ref]bool
	deletedKinds map[string]bool
}

// NewYardstick sums up two or more undisturbed runs.
func NewYardstick(outcomes []*Outcome) *Yardstick {
	y := &Yardstick{
		paced: Paced{}, behind: map[trace.Ref]bool{}, created: map[trace.Ref]int{},
		deleted: map[trace.Ref]bool{}, deletedKinds: map[string]bool{},
	}
	var ends []state.Snapshot
	for _, o := range outcomes {
		ends = append(ends, o.End)
		y.sleepers = append(y.sleepers, o.Sleepers...)
		maps.Copy(y.paced, o.Paced)
		for _, ref := range o.Created {
			y.created[ref]++
		}
		for _, d := range o.Deletes {
			y.deleted[d.Object] = y.deleted[d.Object] || d.OwnerAlive
			y.deletedKinds[d.Object.Kind] = true
		}
	}
	for _, o := range outcomes {
		for _, ref := range o.Behind {
			y.behind[y.general(ref)] = true
		}
	}
	y.consensus = state.Agree(ends)
	return y
}

// general drops a name that differs from run to run.
func (y *Yardstick) general(ref trace.Ref) trace.Ref {
	if y.created[ref] < 2 {
		ref.Name = ""
	}
	return ref
}

// LeavesBehind reports whether undisturbed runs leave the object's observedGeneration behind too.
func (y *Yardstick) LeavesBehind(ref trace.Ref) bool { return y.behind[y.general(ref)] }

// Sleeps reports whether the Do step with this index waited in some undisturbed run.
func (y *Yardstick) Sleeps(index int) bool { return slices.Contains(y.sleepers, index) }

// Hash tells end states apart.
func (y *Yardstick) Hash(o *Outcome) uint64 { return y.consensus.Hash(o.End) }

// Judge compares a run with the undisturbed ones. At most one result is not a warning.
func (y *Yardstick) Judge(o *Outcome, rules Rules) (failure *Failure, warnings []*Failure) {
	for _, f := range append(y.wrongDeletes(o, rules), y.Diverges(o, rules)) {
		switch {
		case f == nil:
		case f.Warning:
			warnings = append(warnings, f)
		case failure == nil:
			failure = f
		}
	}
	return failure, warnings
}
