package check

import (
	"slices"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// The number of undisturbed runs, and of those more that confirm a difference from them.
const (
	UndisturbedRuns = 4
	confirmingRuns  = 8
)

// A Baseline is the undisturbed runs of some steps.
type Baseline struct {
	// Runs ends with the first that did not pass. Only the first has its points.
	Runs []*Outcome
	// Yardstick is nil unless all passed.
	Yardstick *Yardstick
	// Further counts the runs of each piece of work that [Lab.Once] has done for it.
	Further map[string]int

	confirming []*Outcome
	confirmed  *Yardstick
	unpaused   []*Outcome
	// spanning holds the runs that went through the same hours as some other.
	spanning map[string][]*Outcome
	// orders are the fault-free ways to make the steps. Their runs are made when first needed.
	orders []order
}

// Confirmed returns the yardstick of more runs, since the first few may have agreed by chance.
func (b *Baseline) Confirmed(lab Lab) *Yardstick {
	lab.Once(b, "confirming", func() {
		b.confirming = slices.Clone(b.Runs)
		for n := range confirmingRuns {
			b.confirming = addPassed(b.confirming, lab.Reference(b.Runs[0].Plan.Reference(UndisturbedRuns+n)))
		}
		b.confirmed = NewYardstick(b.confirming)
	})
	return b.confirmed
}

func addPassed(outcomes []*Outcome, o *Outcome) []*Outcome {
	if !o.Passed() {
		return outcomes
	}
	return append(outcomes, o)
}

// compare asks judge of ever better yardsticks, for as long as it finds more than warnings.
func (b *Baseline) compare(o *Outcome, lab Lab, judge func(*Yardstick) []*Failure) (last *Yardstick, failures []*Failure) {
	if last = b.Yardstick; last == nil {
		return nil, nil
	}
	if failures = judge(last); !slices.ContainsFunc(failures, grave) {
		return last, failures
	}
	last = b.Confirmed(lab)
	outcomes, failures := slices.Clone(b.confirming), judge(last)
	widen := func(more []*Outcome) {
		if outcomes = append(outcomes, more...); len(more) > 0 {
			last = NewYardstick(outcomes)
			failures = judge(last)
		}
	}
	if slices.ContainsFunc(failures, grave) && (o.FarTimer || slices.ContainsFunc(outcomes, hasFarTimer)) {
		widen(b.sameDay(o, lab))
	}
	if slices.ContainsFunc(failures, func(f *Failure) bool { return grave(f) && o.mayBeScheduled(f.Object) }) {
		widen(b.sameHours(o, lab))
	}
	if slices.ContainsFunc(failures, func(f *Failure) bool {
		return grave(f) && (f.Field == "" || isClaimSize(f.Difference) || b.spares(o, f.Object))
	}) {
		widen(b.withoutPauses(lab))
	}
	if slices.ContainsFunc(failures, func(f *Failure) bool { return grave(f) && f.Field == "" }) {
		widen(b.unpausedThatDay(o, lab))
	}
	return last, failures
}

func grave(f *Failure) bool       { return !f.Warning }
func hasFarTimer(o *Outcome) bool { return o.FarTimer }

// spares reports whether a run keeps an object of the user's that the undisturbed ones lose, as they do one that was adopted in time to go with its owner.
func (b *Baseline) spares(o *Outcome, object trace.Ref) bool {
	isOf := func(d Delete) bool { return d.Object == object }
	return slices.ContainsFunc(b.Runs[0].Deletes, isOf) && !slices.ContainsFunc(o.Deletes, isOf) &&
		slices.ContainsFunc(o.History, func(c *trace.Change) bool { return c.Object == object && c.Old == nil && c.By.Role == trace.ByUser })
}

// withoutPauses returns two runs in which none of the work is done during a short pause, or all of it.
// A fault may bring about either, and so decides which objects there are by the next step, and how far claims have grown.
func (b *Baseline) withoutPauses(lab Lab) []*Outcome {
	plain := b.Runs[0].Plan.Plain()
	if p := plain.Unpaused(); len(p.Steps) < len(plain.Steps) {
		lab.Once(b, "unpaused", func() {
			b.unpaused = addPassed(addPassed(nil, lab.Reference(p.Reference(0))), lab.Reference(p.Reference(1)))
		})
	}
	return b.unpaused
}
