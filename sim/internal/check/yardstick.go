package check

import (
	"maps"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/rest"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A Yardstick is what the undisturbed runs of some steps have in common.
type Yardstick struct {
	// end is of their end states, and rests of those at each Settle, by its index.
	end            *state.Consensus
	rests          map[int]*state.Consensus
	heartbeats     rest.Heartbeats
	behind, dipped map[trace.Ref]bool
	// created counts the runs that used each name.
	created map[trace.Ref]int
	// deleted holds each name that some run deleted, and whether its owner was then alive.
	deleted      map[trace.Ref]bool
	deletedKinds map[string]bool
}

// NewYardstick sums up two or more undisturbed runs that passed.
func NewYardstick(outcomes []*Outcome) *Yardstick {
	y := &Yardstick{
		rests: map[int]*state.Consensus{}, heartbeats: rest.Heartbeats{}, behind: map[trace.Ref]bool{}, dipped: map[trace.Ref]bool{},
		created: map[trace.Ref]int{}, deleted: map[trace.Ref]bool{}, deletedKinds: map[string]bool{},
	}
	var ends []state.Snapshot
	rests := map[int][]state.Snapshot{}
	for _, o := range outcomes {
		ends = append(ends, o.End.State)
		for _, r := range o.Interim() {
			rests[r.Step.Index] = append(rests[r.Step.Index], r.State)
		}
		y.takeLives(o)
		maps.Copy(y.heartbeats, o.Heartbeats)
	}
	for _, o := range outcomes {
		for _, ref := range o.Behind {
			y.behind[y.general(ref)] = true
		}
		for _, d := range o.Dips {
			y.dipped[y.general(d.Service)] = true
		}
	}
	y.end = state.Agree(ends)
	for index, states := range rests {
		y.rests[index] = state.Agree(states)
	}
	return y
}

func (y *Yardstick) takeLives(o *Outcome) {
	for _, ref := range o.Created {
		y.created[ref]++
	}
	for _, d := range o.Deletes {
		y.deleted[d.Object] = y.deleted[d.Object] || d.OwnerAlive
		y.deletedKinds[d.Object.Kind] = true
	}
}

// general drops a name that differs from run to run.
func (y *Yardstick) general(ref trace.Ref) trace.Ref {
	if y.created[ref] < 2 {
		ref.Name = ""
	}
	return ref
}

// Hash tells end states apart.
func (y *Yardstick) Hash(o *Outcome) uint64 { return y.end.Hash(o.End.State) }

// DiffersAt reports whether a run's state at one of its Settles differs where the undisturbed runs agree.
func (y *Yardstick) DiffersAt(o *Outcome, r Rest) bool {
	agreed := y.rests[r.Step.Index]
	return agreed != nil && len(y.withoutNoise(o, agreed.Compare(r.State))) > 0
}

// differences returns how a run's end state differs where the undisturbed runs agree.
func (y *Yardstick) differences(o *Outcome) []state.Difference {
	return y.withoutNoise(o, y.end.Compare(o.End.State))
}

func (y *Yardstick) withoutNoise(o *Outcome, differences []state.Difference) []state.Difference {
	return slices.DeleteFunc(differences, func(d state.Difference) bool {
		return y.heartbeats.Cover(d) || o.Heartbeats.Cover(d) || isReencoded(o, d)
	})
}
