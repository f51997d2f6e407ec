package reports

import (
	"fmt"
	"slices"
)

// missedKey starts the key of the finding that stands for an expected one that
// no run produced.
const missedKey = "expected but not found: "

// Conclude sets the verdict of one campaign from its findings and unfinished
// runs. It marks the findings that Expect or Known names, and adds one for each
// expected check that no run produced, unless another shard may yet produce it. It may be
// called again after the report has changed.
func (r *Report) Conclude() {
	r.Findings = slices.DeleteFunc(slices.Clone(r.Findings), Finding.missed)
	for i := range r.Findings {
		r.Findings[i].Expected = slices.Contains(r.Expect, r.Findings[i].Check)
	}
	if r.whole() {
		r.Findings = append(r.Findings, r.missedExpectations()...)
	}
	r.markKnown()
	switch {
	case slices.ContainsFunc(r.Findings, Finding.fails):
		r.Verdict = Failed
	case len(r.Unfinished) > 0:
		r.Verdict = Inconclusive
	default:
		r.Verdict = Passed
	}
}

// whole reports whether no other shard has a part in the campaign.
func (r *Report) whole() bool { return r.Shard == nil || r.Shard.Count == 1 }

func (r *Report) missedExpectations() []Finding {
	var missed []Finding
	for _, check := range r.Expect {
		if slices.ContainsFunc(slices.Concat(r.Findings, r.Questions), func(f Finding) bool { return f.Check == check }) {
			continue
		}
		missed = append(missed, Finding{
			Check:      check,
			Message:    fmt.Sprintf("the scenario expects this check to fail, but it held in %s", count(r.Runs, "run")),
			Seed:       r.Seed,
			Key:        missedKey + check,
			Repeatable: true,
		})
	}
	return missed
}

func (f Finding) missed() bool { return f.Key == missedKey+f.Check }
