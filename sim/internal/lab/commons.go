package lab

import (
	"crypto/sha256"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/story"
)

// Commons hold the undisturbed runs that the labs of one campaign have made, each in a process of its own.
type Commons interface {
	// Borrow returns a run, or nil if the caller is to make it and lend it.
	Borrow(key string) []byte
	// Lend hands a run over. It is nil if it did not pass, so that whoever needs it sees why.
	Lend(key string, run []byte)
}

// Warm makes a run that counts for nothing, unless the lab has made one. The first may differ from all later ones,
// as when an operator asks for the cluster's version once in its life. In one process, that is never a seeded run.
func (l *Lab) Warm(steps []*step.Step) {
	if !l.warm {
		l.Run(plan.Of(steps, 0).Reference(0))
	}
}

// Reference is Run for a plan that others are compared with. If it passes, it has no trace,
// and if another lab made it, only what comparing takes.
func (l *Lab) Reference(p plan.Plan) *check.Outcome {
	if l.Commons == nil || l.halt != nil {
		return lean(l.Run(p))
	}
	key := keyOf(p)
	if !l.candid {
		if lent := l.Commons.Borrow(key); lent != nil {
			o := unpack(lent, p.Steps)
			l.bill.Runs++
			l.inline = l.inline || o.Plan.Inline
			return o
		}
	}
	o := lean(l.Run(p))
	l.Commons.Lend(key, pack(o))
	return o
}

func lean(o *check.Outcome) *check.Outcome {
	if o.Passed() {
		o.Trace, o.History = nil, story.Secrets(o.History)
	}
	return o
}

// keyOf knows a function by its name and place, which is enough among the steps of one campaign.
func keyOf(p plan.Plan) string {
	key := fmt.Append(nil, p.Seed, p.Timing, p.Begin.Unix(), p.Patient, p.Off, p.Departures)
	for _, s := range p.Steps {
		if s.Verb != step.Place {
			key = append(key, s.Identity()...)
		}
	}
	return fmt.Sprintf("%x", sha256.Sum256(key))
}

// A loan is as much of a run that passed as others are compared with.
type loan struct {
	Plan plan.Plan
	// Rests holds the state at each Settle, whose index is at the same place in Settles.
	Rests   []state.Snapshot
	Settles []int
	End     state.Snapshot
	Points  []schedule.Visit
	Tally   check.Tally
}

// A loan travels as CBOR, since JSON would turn the number 1.0 into an integer, and mend a string that is not UTF-8.
var (
	packing, _   = cbor.EncOptions{Time: cbor.TimeRFC3339Nano}.EncMode()
	unpacking, _ = cbor.DecOptions{
		DefaultMapType: reflect.TypeFor[state.Fields](), IntDec: cbor.IntDecConvertSigned, UTF8: cbor.UTF8DecodeInvalid,
		MaxNestedLevels: math.MaxUint16, MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32,
	}.DecMode()
)

func pack(o *check.Outcome) []byte {
	if !o.Passed() {
		return nil
	}
	lent := loan{Plan: o.Plan, End: o.End.State, Points: o.Points, Tally: o.Tally}
	for _, r := range o.Interim() {
		lent.Rests, lent.Settles = append(lent.Rests, r.State), append(lent.Settles, r.Step.Index)
	}
	data, err := packing.Marshal(lent)
	if err != nil {
		panic(fmt.Sprintf("packing an undisturbed run: %v", err))
	}
	return data
}

func unpack(data []byte, steps []*step.Step) *check.Outcome {
	var lent loan
	if err := unpacking.Unmarshal(data, &lent); err != nil {
		panic(fmt.Sprintf("unpacking an undisturbed run: %v", err))
	}
	lent.Plan.Steps = steps
	o := &check.Outcome{Plan: lent.Plan, End: &check.Rest{State: lent.End}, Points: lent.Points, Tally: lent.Tally}
	for i, index := range lent.Settles {
		settle := steps[slices.IndexFunc(steps, func(s *step.Step) bool { return s.Index == index })]
		o.Rests = append(o.Rests, check.Rest{Step: settle, State: lent.Rests[i]})
	}
	return o
}
