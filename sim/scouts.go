package sim

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/worker"
)

// rapid shrinks by asking for one verdict at a time, and the verdicts so far decide what it draws next. So
// workers that are told those draw the same attempts, and run the ones that follow if none of them fails.

// scouts keep workers ahead of rapid while it shrinks.
type scouts struct {
	crew *worker.Crew[ticket, screened]
	// orders are for the workloads that rapid is likely to draw next, and next names the one after those.
	orders []*worker.Order[ticket, screened]
	next   ticket
	// failing is the mark of the last workload that failed.
	failing string
}

// outcomeOf returns how the workload that rapid has drawn fails, unless the caller has to find that out.
func (s *scouts) outcomeOf(place int, mark string) (outcome string, known bool) {
	if s.failing == "" {
		return "", false
	}
	// rapid repeats each failure. It also does when its time is up, which workers cannot foresee.
	repeats := mark == s.failing
	if repeats {
		s.goOnFrom(place, true)
	}
	for ; len(s.orders) < s.crew.Ahead(); s.next.Place++ {
		t := s.next
		s.orders = append(s.orders, s.crew.Place(func() ticket { return t }))
	}
	if repeats {
		return "", false
	}
	result, whole := s.crew.Await(s.orders[0])
	s.orders = s.orders[1:]
	return result.Outcome, whole && result.Mark == mark
}

// note takes the verdict that rapid is given.
func (s *scouts) note(place int, mark string, failed bool) {
	if failed != slices.Contains(s.next.Fails, place) {
		s.goOnFrom(place, failed)
	}
	if failed {
		s.failing = mark
	}
}

func (s *scouts) goOnFrom(place int, failed bool) {
	s.withdraw()
	s.next.Place, s.next.Fails = place+1, slices.DeleteFunc(slices.Clone(s.next.Fails), func(p int) bool { return p == place })
	if failed {
		s.next.Fails = append(s.next.Fails, place)
	}
}

func (s *scouts) withdraw() {
	for _, o := range s.orders {
		o.Withdraw()
	}
	s.orders = nil
}

// markOf tells workloads apart, as far as their functions allow.
func (g *generated) markOf(d drawn) string {
	prepared, _, err := fit(g.Setup, d.steps...)
	mark := fmt.Append(nil, d.seed, err)
	for _, s := range prepared {
		mark = append(mark, s.Identity()...)
	}
	return string(mark)
}
