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
)

// A candidate is a workload that passes with no faults.
type candidate struct {
	trial
	// promise rises when its runs reach new behaviour, and falls when they do not.
	promise float64
}

// mix spends the rest of the budget on seeded faults, in the workloads so far and in new ones.
func (h *hunt) mix(thrifty bool) {
	dice, seed := rand.New(rand.NewPCG(h.Seed, 0)), h.Seed
	for round := 0; !h.over(); round++ {
		if thrifty && h.yield.meagre() {
			h.Note(fmt.Sprintf("The hunt ended early, since only %d of its last %d mixes reached anything new. Give it a number of runs to go on.", h.yield.novel(), len(h.yield)))
			return
		}
		before := h.spent()
		if c := h.choose(dice, round); c != nil {
			seed = h.seeds(c, dice, seed)
		}
		// A round in which the lab remembered every run is charged one, so that the hunt ends.
		if h.spent() == before {
			h.uncounted--
		}
	}
}

func (h *hunt) choose(dice *rand.Rand, round int) *candidate {
	if round%newEvery == newEvery-1 || len(h.pool) == 0 {
		c := &candidate{trial: trial{Workload: h.given.Mix(dice, h.sound), mixed: true}, promise: 1}
		if o, remarks := h.undisturbed(c.trial); !o.Passed() || len(remarks) > 0 {
			return nil
		}
		h.pool = append(h.pool, c)
		return c
	}
	// The smallest of these draws falls to each in proportion to its promise.
	var best *candidate
	least := 0.0
	for _, c := range h.pool {
		if draw := dice.ExpFloat64() / c.promise; best == nil || draw < least {
			best, least = c, draw
		}
	}
	return best
}

// seeds gives a workload some, and returns the next.
func (h *hunt) seeds(c *candidate, dice *rand.Rand, seed uint64) uint64 {
	p := h.planOf(c.Workload)
	p.Off = withoutComparisons(p.Off)
	base := h.Lab.Baseline(p)
	if base.Yardstick == nil {
		h.take(c.trial, base.Runs[len(base.Runs)-1])
		h.pool = slices.DeleteFunc(h.pool, func(other *candidate) bool { return other == c })
		return seed
	}
	novel := 0
	for end := seed + seedsInARow; seed < end && !h.over(); seed++ {
		seeded := plan.Of(c.Steps, seed)
		seeded.Patient, seeded.Off = p.Patient, p.Off
		seeded.Draw = &plan.Draw{Faults: h.draw(dice), Survey: schedule.SurveyOf(base.Runs[0].Points)}
		reached := h.learn(h.disturbed(c.trial, seeded))
		if h.yield.add(reached); reached {
			novel++
		}
	}
	c.promise = c.promise/2 + float64(novel) + 0.1
	return seed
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

// learn reports whether some controller made two requests in a row, with their results, as in no run before.
func (h *hunt) learn(o *check.Outcome) (novel bool) {
	last := map[string]string{}
	for _, e := range o.Trace {
		if e.Kind != trace.Request || e.Verb == "list" || e.Verb == "watch" {
			continue
		}
		request := e.Verb + " " + e.Object.Kind + " " + e.Subresource + " " + phrase.Gist(e.Text)
		if e.Err != nil {
			request += " failed"
		}
		if pair := last[e.Lane] + ", " + request; !h.met[pair] {
			h.met[pair], novel = true, true
		}
		last[e.Lane] = request
	}
	return novel
}
