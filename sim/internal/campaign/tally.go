package campaign

import (
	"slices"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/story"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Count adds a run to what was explored.
func (c *Campaign) Count(o *check.Outcome) {
	r, explored := c.Report, &c.Report.Explored
	order, whole := trace.Hashes(o.Trace)
	r.Runs++
	r.Digest = reports.AddDigest(r.Digest, o.Plan.Seed, whole)
	explored.Schedules.Add(order)
	if o.End != nil && (o.Failure == nil || o.Failure.Compared) {
		explored.Converge.Add(o.Converge)
		if y := c.Lab.Baseline(o.Plan).Yardstick; y != nil {
			explored.EndStates.Add(y.Hash(o))
		}
	}
	for _, name := range fault.Departures() {
		if fired := o.Fired[name]; fired > 0 || slices.Contains(o.Enabled, name) {
			explored.AddFault(reports.FaultCount{Name: string(name), Enabled: 1, Fired: fired})
		}
	}
	c.countMoves(o.Trace)
	if c.selectors != nil {
		c.selectors.See(o.Trace, o.History)
	}
}

func (c *Campaign) countMoves(entries []*trace.Entry) {
	explored := &c.Report.Explored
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
func seen(findings []reports.Finding, key string, o *check.Outcome) bool {
	i := slices.IndexFunc(findings, func(f reports.Finding) bool { return f.Key == key })
	if i >= 0 {
		findings[i].Count += weight(o)
	}
	return i >= 0
}

// weight is what a run adds to a finding's count, which is of seeded runs.
func weight(o *check.Outcome) int {
	if o.Plan.Undisturbed {
		return 0
	}
	return 1
}

func (c *Campaign) warn(o *check.Outcome, w *check.Failure) {
	if seen(c.Report.Warnings, w.Key(), o) {
		return
	}
	warning := reports.Finding{
		Check: string(w.Check), Message: w.Message, Key: w.Key(), Diff: w.Diff,
		Seed: c.Lab.SeedOf(o.Plan), Count: weight(o), Undisturbed: o.Plan.Undisturbed,
	}
	story.Redact(&warning, o.History)
	c.Report.Warnings = append(c.Report.Warnings, warning)
}

// Note adds a sentence to the report, once.
func (c *Campaign) Note(text string) {
	if !slices.Contains(c.Report.Notes, text) {
		c.Report.Notes = append(c.Report.Notes, text)
	}
}
