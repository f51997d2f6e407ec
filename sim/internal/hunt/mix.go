package hunt

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	// seedsInARow is how many seeds a workload gets at a time, which share its undisturbed runs.
	seedsInARow = 12
	// One round in this many makes a new workload, and one seed in this many adds a doubtful fault.
	newEvery, doubtfulEvery = 3, 4
	// roundsAhead is how many rounds are drawn before the first is known. It may not depend on the number of workers.
	roundsAhead = 8
)

// A candidate is a workload that passes with no faults.
type candidate struct {
	trial
	// promise rises when its runs reach new behaviour, and falls when they do not.
	promise float64
}

// A round is some seeds of one workload.
type round struct {
	*candidate
	seeds int
	order *order
}

// A mixer draws rounds.
type mixer struct {
	*hunt
	dice *rand.Rand
	// drawn counts the rounds so far, and seed is the next that is free.
	drawn int
	seed  uint64
	// open holds the rounds that have been placed, and promised counts their seeds.
	open     []round
	promised int
}

// mix spends the rest of the budget on seeded faults, in the workloads so far and in new ones.
func (h *hunt) mix() {
	m := &mixer{hunt: h, dice: rand.New(rand.NewPCG(h.Seed, 0)), seed: h.Seed}
	for !h.over() {
		if h.Thrifty && h.yield.meagre() {
			h.notes = append(h.notes, fmt.Sprintf("The hunt ended early, since its mixes of edits and faults had all but stopped reaching anything new: %d of the last %d did. Give it a number of runs to go on.", h.yield.novel(), len(h.yield)))
			return
		}
		for len(m.open) < roundsAhead && h.spent+m.promised < h.Runs {
			m.placeRound()
		}
		m.finishRound()
	}
}

func (m *mixer) placeRound() {
	r := round{candidate: m.choose(), seeds: min(seedsInARow, m.Runs-m.spent-m.promised)}
	e := errand{Action: seeding, Trials: []trial{r.trial}, Seed: m.seed}
	for range r.seeds {
		e.Faults = append(e.Faults, m.draw(m.dice))
	}
	r.order = m.place(e)
	m.open, m.drawn, m.seed, m.promised = append(m.open, r), m.drawn+1, m.seed+uint64(r.seeds), m.promised+r.seeds
}

func (m *mixer) choose() *candidate {
	if m.drawn%newEvery == newEvery-1 || len(m.pool) == 0 {
		return &candidate{trial: trial{Workload: m.Given.Mix(m.dice, m.sound), Mixed: true}, promise: 1}
	}
	// The smallest of these draws falls to each in proportion to its promise.
	var best *candidate
	least := 0.0
	for _, c := range m.pool {
		if draw := m.dice.ExpFloat64() / c.promise; best == nil || draw < least {
			best, least = c, draw
		}
	}
	return best
}

func (m *mixer) finishRound() {
	r := m.open[0]
	m.open, m.promised = m.open[1:], m.promised-r.seeds
	result, _ := m.collect(r.order)
	if len(result.Behaviour) == 0 {
		m.pool = slices.DeleteFunc(m.pool, func(other *candidate) bool { return other == r.candidate })
		return
	}
	if !slices.Contains(m.pool, r.candidate) {
		m.pool = append(m.pool, r.candidate)
	}
	r.promise = r.promise/2 + 0.1
	for _, behaviour := range result.Behaviour {
		before := len(m.seen)
		for _, pair := range behaviour {
			m.seen[pair] = true
		}
		if m.yield.add(len(m.seen) > before); len(m.seen) > before {
			r.promise++
		}
	}
}

// seeds gives a workload some, if it passes with no faults.
func (r *runner) seeds() {
	t := r.Trials[0]
	if t.Mixed && (!r.undisturbed(0).Passed() || r.Surveys[0].Remarks > 0) {
		return
	}
	clear(r.Surveys)
	p := r.planOf(t.Workload, r.errand.Seed)
	p.Off = withoutComparisons(p.Off)
	base := r.Lab.Baseline(p)
	if base.Yardstick == nil {
		r.take(t, base.Runs[len(base.Runs)-1])
		return
	}
	for i := 0; i < len(r.errand.Faults) && !r.over(); i++ {
		seeded := r.planOf(t.Workload, r.errand.Seed+uint64(i))
		seeded.Off, seeded.Draw = p.Off, &plan.Draw{Faults: r.errand.Faults[i], Survey: schedule.SurveyOf(base.Runs[0].Points)}
		r.Behaviour = append(r.Behaviour, behaviourOf(r.disturbed(t, seeded)))
	}
}

// draw returns the faults for one seed. It has one doubtful fault at most, so that a
// question can name it. Those that sweeps have exhausted are left out.
func (h *hunt) draw(dice *rand.Rand) []schedule.Type {
	var certain, doubtful []schedule.Type
	for _, name := range h.Faults {
		switch {
		case fault.Of(name).Intrusion == trace.Tampering, fault.Of(name).Intrusion == trace.Drift, name == platformWebhook:
		case isDoubtful(name):
			doubtful = append(doubtful, name)
		default:
			certain = append(certain, name)
		}
	}
	if len(doubtful) == 0 || dice.IntN(doubtfulEvery) > 0 {
		return certain
	}
	return slices.DeleteFunc([]schedule.Type{schedule.Lag, fault.Crash, doubtful[dice.IntN(len(doubtful))]}, func(name schedule.Type) bool {
		return !slices.Contains(h.Faults, name)
	})
}

// behaviourOf names each two requests that some controller made in a row, with their results.
func behaviourOf(o *check.Outcome) (pairs []uint64) {
	last := map[string]uint64{}
	for _, e := range o.Trace {
		if e.Kind != trace.Request || e.Verb == "list" || e.Verb == "watch" {
			continue
		}
		request := e.Verb + " " + e.Object.Kind + " " + e.Subresource + " " + phrase.Gist(e.Text)
		if e.Err != nil {
			request += " failed"
		}
		pairs, last[e.Lane] = append(pairs, schedule.Hash(last[e.Lane], request)), schedule.Hash(0, request)
	}
	slices.Sort(pairs)
	return slices.Compact(pairs)
}
