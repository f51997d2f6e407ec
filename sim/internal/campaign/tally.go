package campaign

import (
	"slices"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/story"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// count adds a seeded run to what was explored.
func (c *Campaign) count(t *trial, base *baseline) {
	r, explored := c.report, &c.report.Explored
	order, whole := trace.Hashes(t.Trace)
	r.Runs++
	r.Digest = reports.AddDigest(r.Digest, t.plan.seed, whole)
	explored.Schedules.Add(order)
	if t.Outcome != nil {
		explored.Converge.Add(t.Converge)
		if base.yardstick != nil {
			explored.EndStates.Add(base.yardstick.Hash(t.Outcome))
		}
	}
	for _, fault := range append(schedule.Faults(), schedule.Reactor) {
		count := reports.FaultCount{Name: string(fault), Fired: t.Fired[fault]}
		if slices.Contains(t.enabled, fault) || count.Fired > 0 {
			count.Enabled = 1
			explored.AddFault(count)
		}
	}
	c.countMoves(t.Trace)
}

func (c *Campaign) countMoves(entries []*trace.Entry) {
	explored := &c.report.Explored
	for _, e := range entries {
		if e.IsMove() {
			explored.Moves++
		}
		switch {
		case e.Kind == trace.Start:
			explored.AddController(reports.ControllerCount{Name: e.Reconcile.Controller, Reconciles: 1})
		case e.Kind == trace.Request && len(e.Changes) > 0:
			explored.AddController(reports.ControllerCount{Name: e.Changes[0].By.Name, Writes: 1})
		}
	}
}

// seen counts a finding that the list already has, and reports whether it has.
func seen(findings []reports.Finding, key string, t *trial) bool {
	i := slices.IndexFunc(findings, func(f reports.Finding) bool { return f.Key == key })
	if i >= 0 {
		findings[i].Count += t.weight()
	}
	return i >= 0
}

// weight is what a run adds to a finding's count, which is of seeded runs.
func (t *trial) weight() int {
	if t.plan.undisturbed {
		return 0
	}
	return 1
}

func (c *Campaign) warn(t *trial) {
	counted := map[string]bool{}
	for _, w := range t.Warnings {
		key := w.Key()
		if !counted[key] && !seen(c.report.Warnings, key, t) {
			warning := reports.Finding{
				Check: string(w.Check), Message: w.Message, Key: key, Diff: w.Diff,
				Seed: c.seedOf(t), Count: t.weight(), Undisturbed: t.plan.undisturbed,
			}
			story.Redact(&warning, t.History)
			c.report.Warnings = append(c.report.Warnings, warning)
		}
		counted[key] = true
	}
}

func (c *Campaign) note(text string) {
	if !slices.Contains(c.report.Notes, text) {
		c.report.Notes = append(c.report.Notes, text)
	}
}
