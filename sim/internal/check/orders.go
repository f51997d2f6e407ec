package check

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// mostLandings bounds the moments at which steps are tried.
const mostLandings = 64

type order struct {
	plan plan.Plan
	// interrupts is set if a step may land inside a reconcile, or a delete in the middle of
	// the work. What that leaves in the fields of objects is fair. But an object that is
	// then left over, or missing, is what a finalizer or a precondition is there to prevent.
	interrupts bool
	outcome    *Outcome
}

// reachedInSomeOrder reports whether fault-free orders of a run's steps differ from the
// yardstick as the run does. One of them must have just the same objects.
func (b *Baseline) reachedInSomeOrder(o *Outcome, differences []state.Difference, y *Yardstick, lab Lab) bool {
	fields, objects := splitWhole(differences)
	onlyKeptClaims := b.keepsClaims(o, differences)
	for candidate := range b.ordersFor(o, lab) {
		if !candidate.outcome.Passed() {
			continue
		}
		material, _ := splitRemarks(lab.Rules().sift(Divergence, y.differences(candidate.outcome)))
		itsFields, itsObjects := splitWhole(material)
		fields = slices.DeleteFunc(fields, func(d string) bool { return slices.Contains(itsFields, d) })
		if (!candidate.interrupts || onlyKeptClaims) && slices.Equal(objects, itsObjects) {
			objects = nil
		}
		if len(fields)+len(objects) == 0 {
			return true
		}
	}
	return false
}

// splitWhole words the differences in fields, and those in whole objects, without generated names.
func splitWhole(differences []state.Difference) (fields, objects []string) {
	for _, d := range differences {
		text := fmt.Sprint(phrase.WithoutSuffixes(d.Object.Key()), " ", d.Path, " ", d.Is)
		if isWhole(d) {
			objects = append(objects, text)
		} else {
			fields = append(fields, text)
		}
	}
	slices.Sort(objects)
	return fields, objects
}

// ordersFor yields the likeliest first: the run's own, less its faults, and the one in
// which its operators came to the steps' objects.
func (b *Baseline) ordersFor(o *Outcome, lab Lab) iter.Seq[*order] {
	return func(yield func(*order) bool) {
		own := &order{plan: o.Plan.Keeping(func(d schedule.Departure) bool { return !d.Type.IsFault() || d.At == schedule.AtSetup }), interrupts: true}
		if own.plan.Steps = o.Plan.Plain().Steps; len(own.plan.Steps) == len(o.Plan.Steps) && len(own.plan.Departures) == len(o.Plan.Departures) {
			own.outcome = o
		}
		if !yield(own.made(lab)) || !o.Plan.Races() {
			return
		}
		plain := b.Runs[0].Plan.Plain()
		plain.Timing.Pace, plain.Record = schedule.WhenCalm, plan.Record{}
		if served := plain.Sorted(firstServed(o.History)); !slices.Equal(served.Steps, plain.Steps) && !yield((&order{plan: served}).made(lab)) {
			return
		}
		lab.Once(b, "orders", func() { b.orders = otherOrders(plain, lab) })
		for i := range b.orders {
			if lab.Once(b, fmt.Sprint("order ", i), func() { b.orders[i].made(lab) }); !yield(&b.orders[i]) {
				return
			}
		}
	}
}

func (o *order) made(lab Lab) *order {
	if o.outcome == nil {
		o.outcome = lab.Run(o.plan)
		o.outcome.Trace, o.outcome.History = nil, nil
	}
	return o
}

// firstServed ranks objects by when an operator first changed one, or made a child for it.
func firstServed(history []*trace.Change) func(object string) int {
	first := map[string]int{}
	for i, c := range slices.Backward(history) {
		if c.By.Role == trace.ByOperator {
			first[c.Object.String()] = i - len(history)
			if owner := state.OwnerOf(c.Latest()); owner != nil {
				first[trace.Ref{Kind: owner.Kind, Namespace: c.Object.Namespace, Name: owner.Name}.String()] = i - len(history)
			}
		}
	}
	return func(object string) int { return first[object] }
}

// otherOrders returns the steps in other orders, and each at other moments, the last steps first.
func otherOrders(plain plan.Plan, lab Lab) (all []order) {
	for _, p := range plain.Reordered() {
		all = append(all, order{plan: p})
	}
	most := len(all) + mostLandings
	for i := len(plain.Steps) - 1; i > 0 && len(all) < most; i-- {
		if plain.Steps[i].Acts() && plain.Steps[i-1].Acts() {
			all = append(all, landings(plain, plain.Steps[i], lab)...)
		}
	}
	return all[:min(len(all), most)]
}

// Landings returns the plans in which a step comes before each reconcile and each write of the work on those before it.
func Landings(plain plan.Plan, s *step.Step, lab Lab) (plans []plan.Plan) {
	for _, landing := range landings(plain, s, lab) {
		plans = append(plans, landing.plan)
	}
	return plans
}

// landings returns the plan with a step made before each reconcile and each write that it can come before.
func landings(plain plan.Plan, s *step.Step, lab Lab) (all []order) {
	late := plain
	late.Departures = append(plain.Setup(), schedule.Departure{Type: schedule.Delay, At: schedule.BeforeStep(s.Index), For: 2 * time.Minute})
	scout, waiting := late, false
	scout.Record.Points = true
	for _, v := range lab.Run(scout).Points {
		if v.Class.Has(schedule.Turn) {
			waiting = v.Name == schedule.BeforeStep(s.Index)
		}
		if waiting && v.StepWaits && v.Class.Has(schedule.Start|schedule.Write) {
			landing := order{plan: late, interrupts: v.Class.Has(schedule.Write) || s.Verb == step.Delete}
			landing.plan.Departures = append(slices.Clone(late.Departures), schedule.Departure{Type: schedule.Step, At: v.Name, Nth: v.Nth})
			all = append(all, landing)
		}
	}
	return all
}
