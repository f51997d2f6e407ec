package hunt

import (
	"slices"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

// vary tries one change: in a new sample, and then as an edit that is undone.
func (h *hunt) vary(s *sweep, c vary.Change) {
	if c.Nested && !check.Works(h.Lab.Recall(h.reference(h.given.Before(c)))) {
		s.skip("the operator cannot work with its parent")
		return
	}
	if c.Way == vary.Break {
		h.recover(c)
		return
	}
	h.announce(h.Seed)
	created := trial{Workload: h.given.CreatedWith(c), change: &c, fresh: true}
	made := h.Lab.Recall(h.reference(created.Workload))
	switch h.take(created, made); {
	case made.Err != nil:
	case made.Failure != nil && isCertain(made.Failure):
	case !check.Works(made):
		h.sweeps.values.add(created.Doing+", and recovering", func() { h.recover(c) })
	case c.Crowd:
		// Its one new thing is the order, which the fresh install has shown.
	default:
		h.planDisturbances(created.Workload, made)
		h.planMadeUp(c, made)
		if !c.CreateOnly {
			h.edit(c)
		}
	}
}

// heaviestMixed is how many installs' worth of work a change and its undoing may be, to go into
// mixes. A dozen Pods make each run several times as long, and race no differently from three.
const heaviestMixed = 4

// edit makes a change that works in a new sample, and undoes it.
func (h *hunt) edit(c vary.Change) {
	o, remarks := h.undisturbed(trial{Workload: h.given.RoundTrip(c), change: &c})
	oneWay := trial{Workload: h.given.OneWay(c), change: &c}
	if o.Err != nil {
		// The cluster may refuse only the way back.
		o, remarks = h.undisturbed(oneWay)
	}
	if !o.Passed() || slices.ContainsFunc(remarks, func(f *check.Failure) bool { return f.Check == check.NoEffect }) {
		return
	}
	if len(remarks) == 0 && !state.Within(c.Field, "metadata") && c.Field != "spec" && len(o.Trace) <= heaviestMixed*h.installSize {
		h.sound = append(h.sound, c)
	}
	if h.planFaults(oneWay, o) {
		h.pool = append(h.pool, &candidate{trial: oneWay, promise: 1})
		for _, t := range []trial{{Workload: h.given.DeletedWith(c), change: &c}, {Workload: h.given.ReplacedWith(c), change: &c}} {
			h.sweeps.deletions.add(t.Doing, func() { h.undisturbed(t) })
		}
		if len(remarks) == 0 && h.raced < mostRacedEdits {
			h.raced++
			for _, w := range h.given.Races(c) {
				h.planRaces(trial{Workload: w, change: &c})
			}
		}
	}
}

// recover sets what cannot work, and judges only what comes of putting it right.
func (h *hunt) recover(c vary.Change) {
	for _, w := range h.given.Recoveries(c) {
		h.undisturbed(trial{Workload: w, change: &c})
	}
}

// undisturbed makes a workload with no faults, and compares it with fresh installs. It
// returns the run, and what the comparisons had to remark.
func (h *hunt) undisturbed(t trial) (*check.Outcome, []*check.Failure) {
	h.announce(h.Seed)
	o := h.Lab.Recall(h.reference(t.Workload))
	if h.take(t, o); !o.Passed() {
		return o, nil
	}
	remarks := check.Compare(o, h.Lab, t.comparisons())
	for _, f := range remarks {
		h.judge(t, f)
	}
	return o, remarks
}
