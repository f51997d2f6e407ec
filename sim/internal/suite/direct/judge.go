package direct

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/shrink"
	"github.com/reconsim/reconsim/sim/internal/suite/trial"
)

const (
	// triesPerSymptom bounds the suspects with drawn faults that are tried for one symptom.
	triesPerSymptom = 3
	shrinkAttempts  = 40
)

// A suspect is a failure that is being tried.
type suspect struct {
	*campaign
	// plan has the spec as its target.
	plan trial.Plan
	// symptom is the failure's key. Empty stands for any assertion of the spec.
	symptom string
}

func (s suspect) departures() []schedule.Departure { return s.plan.Departures[s.plan.Target] }

func (s suspect) with(departures []schedule.Departure) suspect {
	s.plan.Departures = map[string][]schedule.Departure{s.plan.Target: departures}
	return s
}

func (s suspect) spec() *trial.Spec {
	return s.once(s.plan).spec(s.plan.Target)
}

// once makes a run, unless it has been made.
func (c *campaign) once(p trial.Plan) *outcome {
	key, _ := json.Marshal(p) //nolint:errchkjson // Plain data always encodes.
	if c.made[string(key)] == nil {
		c.made[string(key)] = c.run(p)
	}
	return c.made[string(key)]
}

func (s suspect) failure() *reports.Finding {
	if s.symptom == "" {
		return s.spec().Assertion()
	}
	return s.spec().Failure(s.symptom)
}

// passesUndisturbed is the control of an experiment.
func (s suspect) passesUndisturbed() bool {
	control := s.with(nil)
	return control.spec().Ended && control.spec().Assertion() == nil && control.failure() == nil
}

// isolate returns a suspect with the fewest specs before its own for which fits holds.
func (c *campaign) isolate(o *outcome, spec *trial.Spec, symptom string, fits func(suspect) bool) (suspect, bool) {
	var group, all []string
	for _, earlier := range o.specs[:max(slices.Index(o.specs, spec), 0)] {
		if earlier.Parent || earlier.Skipped {
			continue
		}
		if all = append(all, earlier.Name); earlier.Group == spec.Group {
			group = append(group, earlier.Name)
		}
	}
	for _, before := range slices.CompactFunc([][]string{nil, group, all}, slices.Equal) {
		p := trial.Plan{Seed: o.plan.Seed, Begin: o.plan.Begin, Only: append(before, spec.Name), Target: spec.Name}
		if s := (suspect{c, p, symptom}).with(spec.Departures); fits(s) {
			return s, true
		}
	}
	return suspect{}, false
}

func fails(s suspect) bool { return s.failure() != nil }

// judgeUndisturbed reports what is wrong with a spec that has had no faults.
func (c *campaign) judgeUndisturbed(spec *trial.Spec) {
	for _, note := range spec.Notes {
		c.note("%s", note)
	}
	if spec.Unfinished != "" {
		c.unfinished("unfinished", title(spec.Name)+" came to no end: "+spec.Unfinished, "")
	}
	for _, f := range spec.Failures {
		switch {
		case f.Check == trial.Assertion:
			c.leaveOut(spec, f)
		case c.tries[f.Key] < triesPerSymptom && c.known(f.Key) == nil:
			c.tries[f.Key]++
			if s, ok := c.isolate(c.base, spec, f.Key, fails); ok {
				s.tellCheck()
			} else if isCertain(f.Check) {
				f.Message, f.Seed, f.Undisturbed = "in "+title(spec.Name)+", "+f.Message, c.Seed, true
				c.report.Findings = append(c.report.Findings, f)
			}
		}
	}
}

// leaveOut reports a spec that fails with no faults. If it passes with no campaign, timing is all that differs.
func (c *campaign) leaveOut(spec *trial.Spec, f reports.Finding) {
	plain := c.base.plan
	plain.Plain = true
	f.Key, f.Seed, f.Undisturbed = "fails undisturbed: "+spec.Name, c.Seed, true
	if without := c.once(plain).spec(spec.Name); without.Ended && without.Assertion() == nil {
		f.Check, f.Message = trial.Flaky, fmt.Sprintf("%s passes with no campaign, but fails with no faults in one, where time passes between specs; it was left out: %s", title(spec.Name), f.Message)
		c.report.Questions = append(c.report.Questions, f)
		return
	}
	if f.Stack == "" && !strings.Contains(spec.Name, "/") {
		f.Stack = c.base.output // If it runs a Ginkgo suite whose setup has failed, only that says why.
	}
	f.Message = fmt.Sprintf("%s fails with no faults, and was left out: %s", title(spec.Name), f.Message)
	c.report.Findings = append(c.report.Findings, f)
}

// judge tries the failures of a run with faults.
func (c *campaign) judge(o *outcome) {
	for _, spec := range o.specs {
		undisturbed := c.base.spec(spec.Name)
		if spec.Unfinished != "" {
			c.unfinished("unfinished", fmt.Sprintf("under seed %d, %s came to no end: %s", o.plan.Seed, title(spec.Name), spec.Unfinished), "")
		}
		if !slices.Contains(c.specs, undisturbed) || len(spec.Departures) == 0 {
			continue
		}
		for _, f := range spec.Failures {
			if undisturbed.Failure(f.Key) == nil && c.worthTrying(f, spec.Departures) {
				c.try(o, spec, f)
			}
		}
	}
}

// worthTrying counts a failure that a finding explains, and otherwise reports whether it may show something new.
func (c *campaign) worthTrying(f reports.Finding, departures []schedule.Departure) bool {
	keys := []string{f.Key}
	for _, d := range departures {
		keys = append(keys, bugKey(d))
	}
	for _, key := range keys {
		if found := c.known(key); found != nil {
			found.Count = min(found.Count+1, c.report.Runs)
			return false
		}
	}
	key, most := f.Key, triesPerSymptom
	if len(departures) == 1 {
		key, most = f.Key+" "+bugKey(departures[0]), 1
	}
	c.tries[key]++
	return c.tries[key] <= most
}

func (c *campaign) known(key string) *reports.Finding {
	if found := find(c.report.Findings, key); found != nil {
		return found
	}
	return find(c.report.Questions, key)
}

// bugKey is shared by the assertions that the same faults make fail, since many specs may see one bug.
func bugKey(departures ...schedule.Departure) string {
	causes := make([]string, len(departures))
	for i, d := range departures {
		causes[i] = string(d.Type) + " at " + d.At
	}
	return trial.Assertion + ": " + strings.Join(causes, ", ")
}

func (c *campaign) try(o *outcome, spec *trial.Spec, f reports.Finding) {
	s, ok := c.isolate(o, spec, f.Key, func(s suspect) bool {
		if fails(s) {
			return f.Check != trial.Assertion || s.passesUndisturbed()
		}
		// A spec that gets over its one fault alone has only needed more time than a run of all specs gives.
		return len(s.departures()) == 1 && s.hit() && s.spec().Ended && len(s.spec().Failures) == 0
	})
	switch {
	case !ok && isCertain(f.Check):
		f.Message, f.Seed, f.Count = "in "+title(spec.Name)+", "+f.Message, o.plan.Seed, 1
		c.report.Findings = append(c.report.Findings, f)
	case !ok:
		c.note("Some failures under faults did not come again when their spec ran alone with the same faults and more time, and were dropped.")
	case !fails(s):
	case f.Check != trial.Assertion:
		s.shrunk().tellCheck()
	default:
		s.judgeAssertion()
	}
}

// hit reports whether each departure found its move.
func (s suspect) hit() bool { return len(schedule.Missed(s.departures(), s.spec().Departures)) == 0 }

// judgeAssertion tells a bug from a spec that does not wait for the operator.
func (s suspect) judgeAssertion() {
	patient := s
	patient.symptom, patient.plan.Pace = "", trial.AtRest
	if !patient.passesUndisturbed() {
		// The spec has a deadline, or looks at something that time changes.
		patient.plan.Pace = trial.Calm
	}
	if !patient.passesUndisturbed() || !fails(patient) || patient.spec().Busy {
		s.tellFlaky(patient.passesUndisturbed() && !fails(patient))
		return
	}
	patient.symptom = patient.failure().Key
	patient.shrunk().tellBug()
}

// shrunk returns the suspect with its fewest and mildest departures, and the fewest specs before it.
func (s suspect) shrunk() suspect {
	budget := shrink.Budget(shrinkAttempts)
	s = s.with(shrink.List(s.departures(), &budget, func(fewer []schedule.Departure) bool { return fails(s.with(fewer)) }))
	for i, d := range s.departures() {
		for _, milder := range fault.Simpler(d) {
			if tried := s.with(slices.Replace(slices.Clone(s.departures()), i, i+1, milder)); budget.Spend(1) && fails(tried) {
				s = tried
				break
			}
		}
	}
	after := func(before []string) suspect {
		tried := s
		tried.plan.Only = append(slices.Clone(before), s.plan.Target)
		return tried
	}
	return after(shrink.List(s.plan.Only[:len(s.plan.Only)-1], &budget, func(fewer []string) bool {
		return fails(after(fewer)) && (len(s.departures()) == 0 || after(fewer).passesUndisturbed())
	}))
}

// isCertain reports whether a check's failure is a bug whatever the spec has set up.
func isCertain(name string) bool {
	return slices.Contains([]check.Name{check.Panic, check.CacheMutation, check.HotLoop}, check.Name(name))
}
