package check

import (
	"slices"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A Suite is the checks that are on in a run, those whose failures explain others first.
type Suite []*Check

// Suite returns the checks that are on, less those named in off.
func (s *Settings) Suite(off []string) Suite {
	var causes, others Suite
	for _, c := range all {
		switch {
		case c.OptIn && !slices.Contains(s.Enabled, c.Name), slices.Contains(off, string(c.Name)):
		case len(c.Probes) > 0 && s.Rules.Cover(c.Name, trace.Ref{}, ""):
		case c.Causes:
			causes = append(causes, c)
		default:
			others = append(others, c)
		}
	}
	return append(causes, others...)
}

// Causes returns those of the checks whose failures explain others.
func (s Suite) Causes() Suite {
	return slices.DeleteFunc(slices.Clone(s), func(c *Check) bool { return !c.Causes })
}

// Wants reports whether some check wants to see a probe.
func (s Suite) Wants(kind ProbeKind) bool {
	return slices.ContainsFunc(s, func(c *Check) bool { return slices.Contains(c.Probes, kind) })
}

// Observe shows a fact to each check.
func (s Suite) Observe(v *View, fact trace.Fact) (failures []*Failure) {
	for _, c := range s {
		if c.Observe != nil {
			failures = appendOne(failures, c.Observe(v, fact))
		}
	}
	return failures
}

// Stored tells each check of a write.
func (s Suite) Stored(v *View, written trace.Ref) (failures []*Failure) {
	for _, c := range s {
		if c.Stored != nil {
			failures = append(failures, c.Stored(v, written)...)
		}
	}
	return failures
}

// AtRest has each check judge a cluster at rest.
func (s Suite) AtRest(v *View) (failures []*Failure) {
	for _, c := range s {
		if c.AtRest != nil {
			failures = append(failures, c.AtRest(v)...)
		}
	}
	return failures
}

// AtEnd has each check judge the end state.
func (s Suite) AtEnd(v *View) (failures []*Failure) {
	for _, c := range s {
		if c.AtEnd != nil {
			failures = append(failures, c.AtEnd(v)...)
		}
	}
	return failures
}

// Probed shows a probe to each check that wants it.
func (s Suite) Probed(v *View, p *Probe) (failures []*Failure) {
	for _, c := range s {
		if slices.Contains(c.Probes, p.Kind) {
			failures = appendOne(failures, c.Probed(v, p))
		}
	}
	return failures
}

// Judge compares a run that has passed with others, and adds to it what comes of that.
func (s Suite) Judge(o *Outcome, lab Lab) {
	for _, c := range s {
		if c.Judge != nil && o.Passed() {
			for _, f := range c.Judge(o, lab) {
				o.Add(f, lab.Rules())
			}
		}
	}
}

func appendOne(failures []*Failure, f *Failure) []*Failure {
	if f == nil {
		return failures
	}
	return append(failures, f)
}
