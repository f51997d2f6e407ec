package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/step"
)

// mostOrders bounds the orders that are tried for one group of steps.
const mostOrders = 24

// groups returns the bounds of each stretch of steps on objects that nothing else comes between.
func (p Plan) groups() (bounds [][2]int) {
	for from := 0; from < len(p.Steps); from++ {
		to := from
		for to < len(p.Steps) && p.Steps[to].Acts() && p.Steps[to].Object != nil {
			to++
		}
		if to-from > 1 {
			bounds = append(bounds, [2]int{from, to})
		}
		from = to
	}
	return bounds
}

// Sorted returns the plan with the steps between two Settles in order of their objects'
// ranks. Steps on one object keep their order.
func (p Plan) Sorted(rank func(object string) int) Plan {
	bounds := p.groups()
	p.Steps = slices.Clone(p.Steps)
	for _, b := range bounds {
		sortByObject(p.Steps[b[0]:b[1]], rank)
	}
	return p
}

func sortByObject(steps []*step.Step, rank func(object string) int) {
	slices.SortStableFunc(steps, func(a, b *step.Step) int { return cmp.Compare(rank(a.Subject()), rank(b.Subject())) })
}

// Reordered returns the plan with the steps of one stretch at a time in each other order of their objects.
func (p Plan) Reordered() (plans []Plan) {
	for _, b := range p.groups() {
		var objects []string
		for _, s := range p.Steps[b[0]:b[1]] {
			if !slices.Contains(objects, s.Subject()) {
				objects = append(objects, s.Subject())
			}
		}
		for _, order := range permutations(objects, mostOrders)[1:] {
			other := p
			other.Steps = slices.Clone(p.Steps)
			sortByObject(other.Steps[b[0]:b[1]], func(object string) int { return slices.Index(order, object) })
			plans = append(plans, other)
		}
	}
	return plans
}

// permutations returns up to that many orders of items, the given one first.
func permutations(items []string, most int) (orders [][]string) {
	if len(items) <= 1 {
		return [][]string{items}
	}
	for i := 0; i < len(items) && len(orders) < most; i++ {
		for _, tail := range permutations(slices.Concat(items[:i], items[i+1:]), most-len(orders)) {
			orders = append(orders, slices.Concat(items[i:i+1], tail))
		}
	}
	return orders
}

// shortPause is how long faults and the retries after them can keep an operator from its work.
const shortPause = 5 * time.Minute

// Unpaused returns the plan without the short Advances that come between two steps that act.
func (p Plan) Unpaused() Plan {
	steps := p.Steps
	p.Steps = nil
	for i, s := range steps {
		between := 0 < i && i < len(steps)-1 && steps[i-1].Acts() && steps[i+1].Acts()
		if s.Verb != step.Advance || s.For >= shortPause || !between {
			p.Steps = append(p.Steps, s)
		}
	}
	return p
}
